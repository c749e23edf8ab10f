// The parts of a memory that can be edited, each as the text of its box.
import type { Version } from "../../../../features/memory/index.ts";

export const LABELS = { gist: "Gist", content: "Content", files: "Files", commands: "Commands" };

export type Field = keyof typeof LABELS;

export const FIELDS = Object.keys(LABELS) as Field[];

export const textOf = (memory: Version, field: Field): string => [memory[field]].flat().join("\n");

export const changedFields = (before: Version, after: Version): Field[] =>
  FIELDS.filter((field) => textOf(before, field) !== textOf(after, field));

export const valueFrom = (field: Field, text: string): string | string[] =>
  field === "files" || field === "commands" ? text.split("\n") : text;
