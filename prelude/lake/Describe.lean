import Lake
import Lake.Load.Package

/-!
Describes a Lake project to `libexec/toolchain`, which runs this file in the project's folder:

    lean --plugin=libLake_shared.so --run Describe.lean SYSROOT SCRATCH

`describe.mk` makes it a program too, with the same arguments.

`lake env` would do, but that it first brings the workspace up to date: it writes in `.lake/`,
fetches what is missing, and deletes a dependency whose Git repository it may not read. Here each
package's configuration is loaded on its own, with Lake's working files under `SCRATCH`, and the
answer is left in `SCRATCH/project.json`.
-/

open Lean Lake System

/-- Loads one package. Finding no trace of an earlier load, Lake would make the package a
`.lake/`, so it is given an empty one. -/
def load (config : LoadConfig) : LogIO Package := do
  let name := (FilePath.mk (config.configFile.fileName.getD "")).withExtension "olean.trace"
  IO.FS.createDirAll config.configDir
  IO.FS.writeFile (config.configDir / name) ""
  loadPackage config

/-- The dependencies that the manifest locks, unless the user has overridden them, and where
Lake keeps each. -/
def dependencies (root : Package) (overrides : FilePath) :
    IO (Array (PackageEntry × FilePath)) := do
  if root.depConfigs.isEmpty then return #[]
  let manifest ← Manifest.load root.manifestFile
  let overrides ← Manifest.tryLoadEntries overrides
  let kept := manifest.packages.filter fun entry => overrides.all (·.name != entry.name)
  return (kept ++ overrides).map fun entry =>
    match entry.src with
    | .path (dir := dir) .. => (entry, root.dir / dir)
    | .git (subDir? := sub) .. =>
      (entry, root.dir / manifest.packagesDir?.getD root.relPkgsDir / entry.dirName / sub.getD ".")

/-- The first library that `lake build` builds, or else the only one. -/
def defaultLibrary (root : Package) : Option LeanLib :=
  root.defaultTargets.findSome? root.findLeanLib? <|>
    if root.leanLibs.size == 1 then root.leanLibs[0]? else none

/-- The `name=value` of each `-D` among arguments for `lean`. -/
def definitions : List String → List String
  | "-D" :: setting :: rest => setting :: definitions rest
  | arg :: rest => (arg.dropPrefix? "-D").toList.map (·.toString) ++ definitions rest
  | [] => []

/-- The options that the project's own files are built with, as `name=value`. The last counts. -/
def settings (root : Package) : List String :=
  let (args, options) := match defaultLibrary root with
    | some library => (library.weakLeanArgs ++ library.leanArgs, library.leanOptions)
    | none => (root.weakLeanArgs ++ root.moreLeanArgs, root.leanOptions)
  definitions args.toList ++ options.values.toList.map fun
    | (name, .ofString value) => s!"{name}={value}"
    | (name, value) => s!"{name}={value.asCliFlagValue}"

/-- The project in the current folder. `inputs` are the files that the answer depends on. -/
def describe (lakeEnv : Lake.Env) (scratch : FilePath) : LogIO Json := do
  let root ← load { lakeEnv, wsDir := scratch, pkgDir := ← IO.currentDir }
  let overrides := root.lakeDir / "package-overrides.json"
  let others ← (← dependencies root overrides).mapIdxM fun index (entry, pkgDir) =>
    load {
      lakeEnv, wsDir := scratch, pkgDir, pkgIdx := index + 1
      pkgName := entry.name, relConfigFile := entry.configFile }
  let packages := others.reverse.push root
  let inputs := #[root.manifestFile, overrides] ++ packages.flatMap fun package =>
    #[package.configFile, package.dir / "lakefile.lean"]
  return json% {
    "inputs": $(inputs.map (·.toString)),
    "libraries": $(packages.map (·.leanLibDir.toString)),
    "ir": $(packages.map (·.irDir.toString)),
    "options": $(settings root),
    "empty": $(others.isEmpty && root.leanLibs.isEmpty) }

/-- Exits 2 when the fault is the project's. -/
unsafe def main (args : List String) : IO UInt32 := do
  let [sysroot, scratch] := args | throw (.userError "usage: Describe.lean SYSROOT SCRATCH")
  enableInitializersExecution
  let lean ← LeanInstall.get sysroot (collocated := true)
  let lakeEnv ← (Lake.Env.compute (.ofLean lean) lean none).toIO .userError
  let some answer ← (describe lakeEnv scratch).toBaseIO | return 2
  IO.FS.writeFile (FilePath.mk scratch / "project.json") answer.compress
  return 0
