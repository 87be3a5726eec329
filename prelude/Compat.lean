import Lean.Elab.Command
import Lean.Elab.Import
import Lean.Elab.Tactic.Basic
import Lean.Language.Lean

/-!
The calls that change between Lean's releases. Moving to another toolchain
should touch this file and `lean.c` alone.
-/

namespace Proofgate.Compat
open Lean Elab

/-- The module and file names that `lean --stdin` uses. -/
def mainModule : Name := `_stdin

/-- Text to parse up to byte `stop`, with positions counted from its start. -/
def input (text : FileMap) (stop : Nat := text.source.utf8ByteSize) : Parser.InputContext :=
  if h : ⟨stop⟩ ≤ text.source.rawEndPos then
    .mk text.source "<stdin>" ⟨stop⟩ h text
  else
    .mk text.source "<stdin>" (fileMap := text)

/-- A parser about to read a command at byte `start`. -/
def parserAt (start : Nat) : Parser.ModuleParserState :=
  { pos := ⟨start⟩, hasLeading := false }

/--
Imports as `lean` does. With `everything`, a `module` also gets the proofs and
the unexposed definitions of its imports, which an audit cannot do without.
-/
def load (header : HeaderSyntax) (input : Parser.InputContext) (options : Options)
    (everything : Bool) : IO (Environment × MessageLog) := do
  unsafe enableInitializersExecution
  unless everything && header.isModule do
    return ← processHeader header options {} input (leakEnv := true) (mainModule := mainModule)
  withImporting do
    let (_, modules) ← importModulesCore header.imports (isExported := true) |>.run
    let env ← finalizeImport modules header.imports options
      (leakEnv := true) (loadExts := true) (isModule := true)
    return (env.setMainModule mainModule, {})

/-- The state before a file's first command, with `lean`'s own defaults. -/
def initialState (env : Environment) (options : Options) : IO Command.State := do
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
Elaborates one command and waits for the tasks that it starts. The new state
holds that command's messages and, if `thorough`, its info trees and the
linters' remarks.
-/
def elaborate (input : Parser.InputContext) (start : Parser.ModuleParserState) (stx : Syntax)
    (state : Command.State) (thorough : Bool) : BaseIO Command.State := do
  let ref ← IO.mkRef { state with
    messages := {}, traceState := {}, snapshotTasks := #[], infoState := { enabled := thorough } }
  let action := if thorough then Command.elabCommandTopLevel stx else elabUnlinted stx
  let (printed, _) ← IO.FS.withIsolatedStreams <| EIO.toBaseIO <|
    Command.withLoggingExceptions action {
      cmdPos := start.pos, fileName := input.fileName, fileMap := input.fileMap
      snap? := none, cancelTk? := none } ref
  let state ← ref.get
  let mut messages := state.messages
  unless printed.isEmpty do
    messages := messages.add {
      fileName := input.fileName, pos := input.fileMap.toPosition start.pos
      severity := .information, data := printed }
  for task in state.snapshotTasks do
    for snapshot in (← IO.wait task.task).getAll do
      messages := messages ++ snapshot.diagnostics.msgLog
  let infoState ← IO.wait state.infoState.substituteLazy
  return { state with messages, infoState, snapshotTasks := #[] }

/-- Changes the elaborators of one kind of tactic, in this environment only. -/
def mapTactics (env : Environment) (kind : SyntaxNodeKind)
    (f : List Tactic.Tactic → List Tactic.Tactic) : Environment :=
  Tactic.tacticElabAttribute.ext.modifyState env fun state =>
    let old := state.table.findD kind []
    let declName := (old.head?.map (·.declName)).getD kind
    let new := (f (old.map (·.value))).map ({ key := kind, declName, isBuiltin := true, value := · })
    { state with table := state.table.insert kind new }

/--
A declaration `example …` as `private def name variables …`. A definition takes
only the section variables that its body uses, and a problem's `sorry` uses
none; binding them all gives the problem and the candidate one type.
-/
def exampleAsDef? (stx : Syntax) (name : Name) (variables : Array Syntax) : Option Syntax := do
  guard (stx.isOfKind ``Parser.Command.declaration && stx[1].isOfKind ``Parser.Command.example)
  let (modifiers, keyword, signature, value) := (stx[0], stx[1][0], stx[1][1], stx[1][2])
  let hidden := mkNullNode #[mkNode ``Parser.Command.private #[mkAtomFrom keyword "private"]]
  let id := mkNode ``Parser.Command.declId #[mkIdentFrom keyword (rootNamespace ++ name), mkNullNode]
  return stx.setArgs #[if modifiers[2].isNone then modifiers.setArg 2 hidden else modifiers,
    mkNode ``Parser.Command.definition #[mkAtomFrom keyword "def", id,
      signature.modifyArg 0 (·.modifyArgs (variables ++ ·)), value, mkNullNode]]

/-- Where the declaration of `name` begins, if it was written and not generated. -/
def declaredAt (env : Environment) (name : Name) : Option Position :=
  (declRangeExt.find? env name).map (·.range.pos)

/-- The bounds on the kernel's work that `options` set. Zero is no bound. -/
def kernelLimits (options : Options) : Nat × Nat :=
  (Core.getMaxHeartbeats options, maxRecDepth.get options)

/-- Has the kernel check a declaration, whatever any option says. -/
def check (env : Kernel.Environment) (limits : Nat × Nat) (decl : Declaration) :
    Except Kernel.Exception Kernel.Environment :=
  env.addDeclCore limits.1.toUSize limits.2.toUSize decl none

end Proofgate.Compat
