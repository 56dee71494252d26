// Bundles the editor into ./dist. The crate's build script runs this in a copy of this folder.

import { build } from "esbuild";

await build({
  entryPoints: [
    { in: "src/main.tsx", out: "editor" },
    { in: "src/styles/index.css", out: "editor" },
  ],
  outdir: "dist",
  bundle: true,
  minify: true,
  format: "esm",
  logLevel: "warning",
});
