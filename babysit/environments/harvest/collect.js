// Runs in the sandbox after a set-up. Moves the new node_modules folders to $DEPS/node, less the project's own code.
const { execFileSync } = require("child_process");
const fs = require("fs");
const path = require("path");

const { DEPS, TMPDIR } = process.env;
const packages = fs.readFileSync(path.join(TMPDIR, "packages"), "utf8").split("\n").filter(Boolean);
const remove = (place) => fs.rmSync(place, { recursive: true, force: true });

function declared(folder) {
  try {
    const manifest = JSON.parse(fs.readFileSync(path.join(folder, "package.json"), "utf8"));
    return { ...manifest.dependencies, ...manifest.devDependencies };
  } catch {
    return {};
  }
}

// A workspace may have hoisted it to a folder above.
function installed(folder, name) {
  const place = path.resolve(folder, "node_modules", name);
  if (fs.existsSync(place)) return place;
  return folder === "." ? null : installed(path.dirname(folder), name);
}

// pnpm and Yarn copy a `file:` dependency, which would go stale. A link leads to each run's working copy.
function linkLocalCopies(folder) {
  for (const [name, spec] of Object.entries(declared(folder))) {
    const source = path.resolve(folder, String(spec).replace(/^file:/, ""));
    const place = installed(folder, name);
    if (!place || !/^(file:|\.\.?\/)/.test(spec) || !fs.existsSync(`${source}/package.json`)) continue;
    const copy = fs.realpathSync(place);
    if (!copy.includes("/node_modules/")) continue;
    remove(copy);
    remove(place);
    fs.symlinkSync(path.relative(path.dirname(place), source), place);
  }
}

function collect(folder) {
  const modules = path.join(folder, "node_modules");
  if (!fs.existsSync(modules)) return;
  for (const built of [".cache", ".vite", ".vite-temp"]) remove(path.join(modules, built));
  const kept = path.join(DEPS, "node", folder);
  fs.mkdirSync(kept, { recursive: true });
  execFileSync("mv", [path.resolve(modules), kept], { stdio: "inherit" }); // to another file system
}

packages.forEach(linkLocalCopies);
packages.forEach(collect);
