import Core.Engine
import Spelling.Tasks

/-! The fast engine's way of elaborating, which is written for one release of Lean. -/

namespace Proofgate.Fast
open Lean Elab

/-- The state before a file's first command, with `lean`'s own defaults. -/
def start (options : Options) (env : Environment) : IO Command.State := do
  let options ← Language.Lean.reparseOptions options
  let options := internal.cmdlineSnapshots.setIfNotSet options true
  return Command.mkState env {} (Elab.async.setIfNotSet options true)

/-- `elabCommandTopLevel` without its linters. -/
private def elabUnlinted (stx : Syntax) : Command.CommandElabM Unit := do
  let text := stx.getSubstring? (withLeading := false) (withTrailing := false)
  withRef stx <| withReader ({ · with suppressElabErrors := stx.hasMissing }) do
    Command.withInitQuotContext (text.map (hash ·.toString.trimAscii.copy)) do
      Command.elabCommand stx

/--
Elaborates one command and waits for the tasks that it starts. If it is
thorough, the linters run and the new state holds its info trees.
-/
def elaborate : Elaborator := fun { input, start, stx, thorough } state => do
  let ref ← IO.mkRef { state with
    messages := {}, traceState := {}, snapshotTasks := #[], infoState := { enabled := thorough } }
  let action := if thorough then Command.elabCommandTopLevel stx else elabUnlinted stx
  let (printed, _) ← IO.FS.withIsolatedStreams <| EIO.toBaseIO <|
    Command.withLoggingExceptions action {
      cmdPos := start.pos, fileName := input.fileName, fileMap := input.fileMap
      snap? := none, cancelTk? := none } ref
  let (state, later) ← awaitTasks (← ref.get)
  let mut messages := state.messages
  unless printed.isEmpty do
    messages := messages.add {
      fileName := input.fileName, pos := input.fileMap.toPosition start.pos
      severity := .information, data := printed }
  let infoState ← IO.wait state.infoState.substituteLazy
  return ({ state with infoState }, (messages.toList ++ later).filter (!·.isSilent))

/-- The bounds on the kernel's work that the options in force set. Zero is no bound. -/
def kernelLimits (state : Command.State) : Nat × Nat :=
  let options := (scopeOf state).opts
  (Core.getMaxHeartbeats options, maxRecDepth.get options)

end Proofgate.Fast
