import type { JSX } from "preact";
import type { ReportedFile } from "../../../../features/evidence/index.ts";
import { linkWith } from "../core/route.ts";
import { useWidth } from "../core/use-width.ts";
import { useOpener } from "../parts/layout.tsx";
import { TONES } from "../parts/states.tsx";
import { flagsOf } from "./flags.ts";
import { fileId } from "./ids.ts";
import { HEADING, hasHeading, layOut, type Placed } from "./map-layout.ts";

const CHARACTER_WIDTH = 7.3;
/** With this many, few tiles hold a name, and colour must say it all. */
const CROWDED_FROM = 400;
const AREA_OF_A_TILE = 12_000;
const [LOWEST, TALLEST] = [110, 400];

/** Undefined where too little of it would fit to help. */
function fitted(text: string, width: number, keeps: "start" | "end"): string | undefined {
  const room = Math.floor(width / CHARACTER_WIDTH);
  const letters = [...text];
  if (letters.length <= room) return text;
  if (room < 5) return undefined;
  return keeps === "start" ? `${letters.slice(0, room - 1).join("")}…` : `…${letters.slice(1 - room).join("")}`;
}

function Tile({
  tile: { x0, y0, x1, y1 },
  file,
  within,
  link,
}: {
  tile: Placed;
  file: ReportedFile;
  within: string;
  link: object;
}): JSX.Element {
  const [width, height, flags] = [x1 - x0, y1 - y0, flagsOf(file)];
  const name =
    height >= 16 &&
    fitted(file.path.slice(within.length), width - 14, file.path.includes("/", within.length) ? "end" : "start");
  const mark = Math.min(11, width / 2, height / 2);
  return (
    // The list beneath has the same links, for the keyboard.
    <a class={`map-tile ${TONES.file[file.state]}`} tabindex={-1} {...link}>
      <title>{[`${file.path}: ${file.state}`, ...flags].join(", ")}</title>
      <rect x={x0} y={y0} width={width} height={height} rx={name ? 5 : 2} />
      {flags.length > 0 && <path d={`M${x1 - mark - 2} ${y0 + 2}h${mark}v${mark}z`} />}
      {name && (
        <text x={x0 + 8} y={y0 + Math.min(16, height / 2 + 4)} class={file.change}>
          {name}
        </text>
      )}
      {name && height >= 40 && width >= 60 && (
        <text x={x0 + 8} y={y0 + 32} class="state">
          {file.state}
        </text>
      )}
    </a>
  );
}

export function FileMap({ files, folder }: { files: ReportedFile[]; folder: string }): JSX.Element {
  const [box, width] = useWidth();
  const opener = useOpener();
  const height = Math.min(TALLEST, Math.max(LOWEST, (files.length * AREA_OF_A_TILE) / (width || 1)));
  return (
    <div ref={box}>
      <svg
        class={files.length > CROWDED_FROM ? "file-map crowded" : "file-map"}
        height={height}
        aria-label="The changed files by folder. The list of files gives the same in text."
      >
        {width > 0 &&
          layOut(files, folder, width, height).map((group) => {
            const { path } = group.data;
            return (
              <g key={path}>
                {hasHeading(group) && (
                  <a class="folder" href={path === folder ? undefined : linkWith({ folder: path, page: undefined })}>
                    <title>{path === folder ? "Directly in this folder" : `Only ${path}`}</title>
                    <text x={group.x0 + 1} y={group.y0 + HEADING - 8}>
                      {fitted(path.slice(folder.length) || "./", group.x1 - group.x0, "end")}
                    </text>
                  </a>
                )}
                {group
                  .leaves()
                  .map(
                    (tile) =>
                      tile.data.file && (
                        <Tile
                          key={tile.data.path}
                          tile={tile}
                          file={tile.data.file}
                          within={path}
                          link={opener(fileId(tile.data.path))}
                        />
                      ),
                  )}
              </g>
            );
          })}
      </svg>
    </div>
  );
}
