import manifest from "../../package.json";
import { ROLES } from "../../src/entry/roles.ts";
import type { Archive } from "./archive.ts";
import { NOTICES_FILE } from "./notices.ts";

function systemBlock(system: string, archives: Archive[], folderUrl: string): string[] {
  if (archives.length === 0) return [];
  const processors = archives.map(
    ({ target, file, sha256 }) => `    on_${target.arch === "arm64" ? "arm" : "intel"} do
      url "${folderUrl}/${file}"
      sha256 "${sha256}"
    end`,
  );
  const needs = system === "macos" ? ["    depends_on arch: :arm64", "    depends_on macos: :sonoma\n"] : [];
  return [[`  on_${system} do`, ...needs, ...processors, "  end"].join("\n")];
}

/** The Homebrew formula for archives that are served from `folderUrl`. */
export function renderFormula(version: string, folderUrl: string, archives: Archive[], homepage?: string): string {
  const on = (platform: string): Archive[] => archives.filter(({ target }) => target.platform === platform);
  const systems = [...systemBlock("macos", on("darwin"), folderUrl), ...systemBlock("linux", on("linux"), folderUrl)];
  return `class Rutter < Formula
  desc "Project memory, document search, guards and evidence for coding agents"
  homepage "${homepage ?? folderUrl}"
  version "${version}"
  license "${manifest.license}"

${systems.join("\n\n")}

  def install
    bin.install "rutter"
    %w[${Object.keys(ROLES).join(" ")}].each do |role|
      bin.install_symlink "rutter" => "rutter-#{role}"
    end
    doc.install "${NOTICES_FILE}"
    generate_completions_from_executable(bin/"rutter", "completions")
  end

  test do
    ENV["HF_HUB_OFFLINE"] = "1"
    assert_match version.to_s, shell_output("#{bin}/rutter --version")
    system bin/"rutter", "memory", "remember", "The tide table is in UTC", "Convert it first."
    assert_match "tide table", shell_output("#{bin}/rutter memory search tide")
    system bin/"rutter", "service", "stop"
  end
end
`;
}
