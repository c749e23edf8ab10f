// The build writes the module itself, for the platform that it builds for: see build/native-assets.ts.
export interface NativeLibrary {
  name: string;
  sha256: string;
  embeddedAt: string;
}

export const onnxRuntime: NativeLibrary;
export const sqliteVec: NativeLibrary;
export const astGrep: NativeLibrary;
export const pythonGrammar: NativeLibrary;
export const goGrammar: NativeLibrary;
export const rustGrammar: NativeLibrary;
