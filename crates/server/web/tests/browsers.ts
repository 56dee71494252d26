import { existsSync } from "node:fs";
import path from "node:path";

/** The program that the environment variable names, or else the first of these on PATH. */
export function findBrowser(variable: string, names: [string, ...string[]]): string {
  const folders = process.env.PATH?.split(path.delimiter) ?? [];
  const onPath = names.flatMap((name) => folders.map((folder) => path.join(folder, name))).find(existsSync);
  const found = process.env[variable] ?? onPath;
  if (!found) throw new Error(`${names[0]} is not on PATH. Install it, or set ${variable} to its full path.`);
  return found;
}
