import Spelling.Kernel

/-! Importing for the judge of a `module`, with each file mapped once. -/

namespace Proofgate
open Lean Elab

/-- What `lean` imports for a `module`, and beside it all the proofs and values that this hides. -/
def importBothViews (input : Parser.InputContext) (options : Options) :
    IO (Environment × KernelEnv) := withImporting do
  let imports := headerToImports (← Parser.parseHeader input).1
  let (_, visible) ← (importModulesCore imports (globalLevel := .exported)).run
  let env ← finalizeImport visible imports options (leakEnv := true) (loadExts := true)
    (level := .exported)
  -- Name every module: Lean does not look again beneath one that has had `import all`.
  let (_, all) ← (importModulesCore (env.header.moduleNames.map ({ module := · }))).run visible
  let whole ← finalizeImport all imports options (leakEnv := true) (loadExts := false)
  return (env, .of whole)

end Proofgate
