// What a file's name says about how to read it.
import { endingOf, nameOf } from "../../../core/shell/paths.ts";
import { isAmong, rowFor, type Table } from "../../../core/shell/table.ts";

const LANGUAGES: Table<string> = {
  "py pyi pyx": "python",
  "ts tsx mts cts": "typescript",
  "js jsx mjs cjs vue svelte": "javascript",
  go: "golang",
  rs: "rust",
  java: "java",
  "kt kts": "kotlin",
  scala: "scala",
  "rb rake": "ruby",
  php: "php",
  cs: "csharp",
  swift: "swift",
  "c h": "c",
  "cc cpp cxx hpp hh hxx inl ipp tpp": "cpp",
  "sh bash zsh": "bash",
  "pl pm": "perl",
  lua: "lua",
  "ex exs": "elixir",
  dart: "dart",
  zig: "zig",
  sql: "sql",
  proto: "protobuf",
  "hs lhs": "haskell",
  "ml mli": "ocaml",
  "fs fsi fsx": "fsharp",
  "erl hrl": "erlang",
  "clj cljs cljc": "clojure",
  "el lisp scm rkt": "lisp",
  "m mm": "objc",
  "cu cuh": "cuda",
  "ps1 psm1": "powershell",
  "y yy": "yacc",
  groovy: "groovy",
  elm: "elm",
  jl: "julia",
  r: "r",
  nim: "nim",
  cr: "crystal",
  sol: "solidity",
  vim: "vimscript",
  fish: "fish",
};

const PROSE: Table<"markdown" | "rst" | "asciidoc" | "html" | "pdf" | "word" | "notebook"> = {
  "md markdown mdx mdc mdown qmd rmd": "markdown",
  "rst rest": "rst",
  "html htm xhtml": "html",
  "adoc asciidoc": "asciidoc",
  pdf: "pdf",
  "docx docm dotx": "word",
  ipynb: "notebook",
};

const DENIED_ENDINGS =
  "png jpg jpeg gif bmp ico icns webp avif heic tif tiff psd svg mp3 mp4 m4a mov avi mkv webm wav ogg flac woff woff2 ttf otf eot zip tar gz tgz bz2 xz zst 7z rar jar war whl deb rpm dmg iso exe dll so dylib a o class pyc pyo wasm node bin db sqlite sqlite3 db-wal db-shm parquet npy npz pkl pt onnx safetensors doc xls xlsx ppt pptx odt ods odp epub map lock lockb po mo swp swo ds_store";

const endingIn = (path: string): string => (nameOf(path).includes(".") ? endingOf(path).toLowerCase() : "");

export const languageOf = (path: string): string | undefined => rowFor(LANGUAGES, endingIn(path));

export const formatOf = (path: string): (typeof PROSE)[string] | "code" | "text" =>
  rowFor(PROSE, endingIn(path)) ?? (languageOf(path) ? "code" : "text");

export const isProse = (path: string): boolean => rowFor(PROSE, endingIn(path)) !== undefined;

/** These hold their text among pictures and layout, so they are large for it and slow to read. */
export const isContainer = (path: string): boolean => isAmong(formatOf(path), "pdf word notebook");

/** Binary or generated, so not worth opening. */
export const isDenied = (path: string): boolean =>
  isAmong(endingIn(path), DENIED_ENDINGS) ||
  /(?:\.min\.(?:js|css)|-lock\.(?:json|yaml)|(?:^|\/)(?:go\.sum|~\$[^/]*)|~)$/i.test(path);

export const isTest = (path: string): boolean =>
  /(?:^|\/)(?:tests?|__tests__|__mocks__|specs?|testdata|fixtures|e2e)\/|(?:^|\/)(?:test_|conftest\.)[^/]*$|(?:[._-](?:test|spec)|[a-z]Tests?)\.\w+$/.test(
    path,
  );
