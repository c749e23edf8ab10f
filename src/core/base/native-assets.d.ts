// The build writes the module itself, for the platform that it builds for: see build/native-assets.ts.
export interface NativeLibrary {
  name: string;
  sha256: string;
  embeddedAt: string;
}

/** Only on macOS, whose own SQLite loads no extensions. */
export const sqlite: NativeLibrary | undefined;
export const onnxRuntime: NativeLibrary;
export const sqliteVec: NativeLibrary;
export const astGrep: NativeLibrary;
export const pythonGrammar: NativeLibrary;
export const goGrammar: NativeLibrary;
export const rustGrammar: NativeLibrary;
export const javaGrammar: NativeLibrary;
export const cGrammar: NativeLibrary;
export const cppGrammar: NativeLibrary;
export const csharpGrammar: NativeLibrary;
export const rubyGrammar: NativeLibrary;
export const phpGrammar: NativeLibrary;
