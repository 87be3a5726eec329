import Compat

/-! Elaborating text a command at a time, for the prover, the judge and the REPL alike. -/

namespace Proofgate
open Lean Elab

/-- A file as far as it has been elaborated. -/
structure Progress where
  /-- Lean's state after the last command. -/
  state : Command.State
  /-- All that Lean has said. -/
  messages : Array Message := #[]
  /-- The info trees of thorough commands, if they were asked for. -/
  trees : Array InfoTree := #[]
  /-- Whether any message is an error. -/
  failed : Bool := false
  /-- Whether `#exit` or a stray `import` has ended the file. -/
  exited : Bool := false
  /-- How many `example`s have been given names. -/
  examples : Nat := 0

/-- How to elaborate. -/
structure Manner where
  /-- Build info trees and run linters, as plain `lean` does. -/
  thorough : Bool := false
  /-- Keep the info trees. -/
  trees : Bool := false
  /-- Go on after a command that has an error. -/
  allErrors : Bool := false
  /-- Keep each `example` as a definition, where the judge can find it. -/
  nameExamples : Bool := false
  /-- Wraps the elaboration of each command that is not thorough. -/
  around : (Syntax → Command.State → BaseIO Command.State) →
    Syntax → Command.State → BaseIO Command.State := id

/-- The options in force. -/
def optionsOf (state : Command.State) : Options := state.scopes.head!.opts

/-- Changes the options of the innermost scope. -/
def modifyOptions (state : Command.State) (f : Options → Options) : Command.State :=
  { state with scopes := state.scopes.modifyHead fun scope => { scope with opts := f scope.opts } }

/-- The namespace of the `example`s that have been given names. -/
def exampleRoot : Name := `_example

/-- Records messages. -/
def Progress.log (progress : Progress) (log : MessageLog) : Progress := { progress with
  messages := progress.messages ++ log.toArray
  failed := progress.failed || log.unreported.any (·.severity matches .error) }

/-- Names the `example`s in a command, counting on from the state. -/
private def nameExamples (scope : Command.Scope) (stx : Syntax) : StateM Nat Syntax :=
  stx.replaceM fun node => do
    let named := Compat.exampleAsDef? node (exampleRoot.str s!"n{← get}") (scope.varDecls.map (·.raw))
    if named.isSome then modify (· + 1)
    return named

/-- Hides the section variables from a named `example`, which has bound them for itself. -/
private def withoutVariables (run : Syntax → Command.State → BaseIO Command.State) (stx : Syntax)
    (state : Command.State) : BaseIO Command.State := do
  let scopes := state.scopes.modifyHead ({ · with varDecls := #[], varUIds := #[] })
  return { ← run stx { state with scopes } with scopes := state.scopes }

/-- Whether a linter's warning could decide the fate of this command. -/
private def heedsLinters (state : Command.State) (stx : Syntax) : Bool :=
  warningAsError.get (optionsOf state) || (stx.find? fun node =>
    node.isOfKind ``guardMsgsCmd || node.isIdent && node.getId == `warningAsError).isSome

/-- Elaborates one parsed command. -/
private def Progress.command (progress : Progress) (manner : Manner) (input : Parser.InputContext)
    (parser : Parser.ModuleParserState) (stx : Syntax) : BaseIO Progress := do
  let (stx, examples) := if manner.nameExamples
    then nameExamples progress.state.scopes.head! stx progress.examples else (stx, progress.examples)
  let thorough := manner.thorough || heedsLinters progress.state stx
  let run := (Compat.elaborate input parser · · thorough)
  let run := if thorough then run else manner.around run
  let state ← (if examples == progress.examples then run else withoutVariables run) stx progress.state
  return { progress.log state.messages with
    state := { state with messages := {}, infoState := {} }
    trees := if manner.trees then progress.trees ++ state.infoState.trees.toArray else #[]
    exited := Parser.isTerminalCommand stx
    examples }

/--
Elaborates the commands of `input` from where `parser` stands. Only a thorough
run goes on past a syntax error: Lean's recovery can read a comment or a string
as commands, and the gate has not looked there.
-/
partial def Progress.run (progress : Progress) (manner : Manner) (input : Parser.InputContext)
    (parser := Compat.parserAt 0) : BaseIO Progress := do
  let stopped (progress : Progress) := progress.exited || progress.failed && !manner.allErrors
  if stopped progress then return progress
  let scope := progress.state.scopes.head!
  let (stx, next, log) := Parser.parseCommand input {
    env := progress.state.env, options := scope.opts
    currNamespace := scope.currNamespace, openDecls := scope.openDecls } parser {}
  let progress := progress.log log
  if log.hasErrors && !manner.thorough then return progress
  if stopped progress || stx.isOfKind ``Parser.Command.eoi then return progress
  (← progress.command manner input parser stx).run manner input next

end Proofgate
