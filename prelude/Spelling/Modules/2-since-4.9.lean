import Spelling.Kernel

/-! Importing for the judge of a `module`, by importing twice. The second reads into the heap. -/

namespace Proofgate
open Lean Elab

/-- What `lean` imports for a `module`, and beside it all the proofs and values that this hides. -/
def importBothViews (input : Parser.InputContext) (options : Options) :
    IO (Environment × KernelEnv) := do
  let header := (← Parser.parseHeader input).1
  let (env, log) ← processHeader header options {} input
  for message in log.toList do
    if message.severity matches .error then throw (IO.userError (← message.data.toString))
  return (env, .of (← importModules (headerToImports header) options))

end Proofgate
