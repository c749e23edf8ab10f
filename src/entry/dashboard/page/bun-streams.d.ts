// The page takes its types from the operations, so their code is checked here too. The DOM's streams hide this method of Bun's.
interface ReadableStream {
  text(): Promise<string>;
}
