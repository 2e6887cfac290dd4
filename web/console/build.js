// Writes ../static, which the server embeds. With --check, fails if that is not what it would write.
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { build } from "esbuild";

const here = import.meta.dirname;
const target = join(here, "../static");

const { outputFiles, metafile } = await build({
  absWorkingDir: here,
  entryPoints: { console: "src/main.tsx", icon: "src/icon.svg" },
  loader: { ".svg": "copy" },
  outdir: target,
  bundle: true,
  minify: true,
  target: ["chrome123", "firefox125", "safari17.5"],
  legalComments: "none",
  banner: { js: "// Generated from web/console. The libraries' licences are in licenses.txt." },
  metafile: true,
  write: false,
});

/** @param {string} folder */
function licenseOf(folder) {
  const { name, version } = JSON.parse(readFileSync(join(here, folder, "package.json"), "utf8"));
  const file = readdirSync(join(here, folder)).find((entry) => /^licen[cs]e/i.test(entry));
  if (!file) throw new Error(`${name} has no licence file`);
  return `${name} ${version}\n\n${readFileSync(join(here, folder, file), "utf8").trim()}\n`;
}

const libraries = new Set(Object.keys(metafile.inputs).flatMap((path) => path.match(/^.*node_modules\/(@[^/]+\/)?[^/]+/)?.[0] ?? []));
const files = new Map(outputFiles.map((file) => [basename(file.path), file.text]));
files.set("licenses.txt", [...libraries].sort().map(licenseOf).join(`\n${"-".repeat(80)}\n\n`));

if (process.argv.includes("--check")) {
  const found = new Map(readdirSync(target).map((name) => [name, readFileSync(join(target, name), "utf8")]));
  const stale = [...new Set([...files.keys(), ...found.keys()])].filter((name) => files.get(name) !== found.get(name));
  if (stale.length > 0) {
    console.error(`web/static does not match the source: ${stale.join(", ")}. Run npm run build in web/console.`);
    process.exit(1);
  }
} else {
  for (const [name, text] of files) writeFileSync(join(target, name), text);
}
