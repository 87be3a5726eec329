import Prover.Shortcuts
import Prover.Writer

/-! The prover: runs a candidate. Nothing here is trusted. -/

namespace Proofgate
open Lean Elab

/-- Whole commands to elaborate. -/
inductive Step
  /-- Bytes of the candidate's code, and whether its `example`s need names. -/
  | code (start stop : Nat) (isExample : Bool)
  /-- Text of the problem that the candidate left out. -/
  | supplied (text : String)

/-- What the prover is asked. -/
structure Attempt where
  /-- The candidate's code. -/
  code : String
  /-- What to elaborate after the header. -/
  steps : Array Step
  /-- Take no shortcut, since the code could tell. -/
  plain : Bool
  /-- Report every error, and not just the first. -/
  allErrors : Bool

/-- How an attempt ended. -/
inductive Outcome
  /-- Lean reported an error. -/
  | failed
  /-- Something is admitted. -/
  | admitted
  /-- There is something for the judge, which may have kernel checks to make up. -/
  | certified (certificate : String) (deferred : Bool)

/-- Elaborates a step. Of supplied text only errors are kept, and they have no place in the code. -/
private def runStep (code : FileMap) (manner : Manner) (progress : Progress) : Step → BaseIO Progress
  | .code start stop nameExamples =>
    progress.run { manner with nameExamples } (Compat.input code stop) (Compat.parserAt start)
  | .supplied text => do
    let after ← Progress.run { progress with messages := #[] } manner (Compat.input text.toFileMap)
    let errors := after.messages.filter (·.severity matches .error)
    return { after with
      messages := progress.messages ++ errors.map ({ · with pos := ⟨1, 0⟩, endPos := none }) }

/-- Elaborates a candidate after its problem's header. -/
def prove (header : Command.State) (attempt : Attempt) : BaseIO (Outcome × Array Message) := do
  let deferred ← IO.mkRef false
  let manner : Manner := {
    thorough := attempt.plain, allErrors := attempt.allErrors
    around := Shortcuts.around (Compat.kernelLimits (optionsOf header)) attempt.allErrors deferred }
  let state := if attempt.plain then header else { header with env := Shortcuts.install header.env }
  let progress ← attempt.steps.foldlM (runStep attempt.code.toFileMap manner) { state }
  let messages := progress.messages
  if progress.failed then return (.failed, messages)
  if messages.any (·.data.hasTag (· == `hasSorry)) then return (.admitted, messages)
  match writeCertificate (Decl.since header.env.toKernelEnv progress.state.env.toKernelEnv) with
  | .ok (_, true) => return (.admitted, messages)
  | .ok (certificate, false) => return (.certified certificate (← deferred.get), messages)
  | .error fault => return (.failed, messages.push { fileName := "", pos := ⟨1, 0⟩, data := fault })

end Proofgate
