import { Sandbox } from "./sandbox.ts";

/** A project with one knowledge base, `docs`, over these files. */
export class CorpusBox extends Sandbox {
  static async with(files, { flags = [], ...options } = {}) {
    const box = new CorpusBox(options);
    box.writeAll(files);
    await box.add("docs", "docs", ...flags);
    return box;
  }

  writeAll(files, folder = "docs") {
    for (const [path, content] of Object.entries(files)) this.write(`${folder}/${path}`, content);
  }

  add(name, path, ...flags) {
    return this.json(["knowledge", "add", name, "--path", path, "--description", `The ${name}`, "--wait", ...flags]);
  }

  async find(query, { flags = [], ...options } = {}) {
    return (await this.json(["knowledge", "search", ...flags, "--", query], options)).results;
  }

  /** The files whose quoted text holds the word. */
  async holding(word, options) {
    const results = await this.find(word, { ...options, flags: ["--limit", "100", ...(options?.flags ?? [])] });
    return [...new Set(results.filter(({ snippet }) => snippet.includes(word)).map(({ path }) => path))].sort();
  }

  async status(name = "docs") {
    return (await this.json(["knowledge", "status", name])).knowledge_bases[0];
  }
}

/** A PDF with these lines on each page. */
export function pdfOf(pages) {
  const font = 3 + 2 * pages.length;
  const objects = [
    "<< /Type /Catalog /Pages 2 0 R >>",
    `<< /Type /Pages /Count ${pages.length} /Kids [${pages.map((_, at) => `${3 + 2 * at} 0 R`).join(" ")}] >>`,
    ...pages.flatMap((lines, at) => {
      const stream = `BT /F1 12 Tf 72 720 Td 16 TL ${lines.map((line) => `(${line}) Tj T*`).join(" ")} ET`;
      return [
        `<< /Type /Page /Parent 2 0 R /MediaBox [0 0 612 792] /Contents ${4 + 2 * at} 0 R /Resources << /Font << /F1 ${font} 0 R >> >> >>`,
        `<< /Length ${stream.length} >>\nstream\n${stream}\nendstream`,
      ];
    }),
    "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>",
  ];
  let file = "%PDF-1.4\n";
  let table = `xref\n0 ${objects.length + 1}\n0000000000 65535 f \n`;
  for (const [at, object] of objects.entries()) {
    table += `${String(file.length).padStart(10, "0")} 00000 n \n`;
    file += `${at + 1} 0 obj\n${object}\nendobj\n`;
  }
  return `${file}${table}trailer\n<< /Size ${objects.length + 1} /Root 1 0 R >>\nstartxref\n${file.length}\n%%EOF\n`;
}
