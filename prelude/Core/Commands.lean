import Lean

/-! Elaborating text a command at a time, for the prover and the judge alike. -/

namespace Proofgate
open Lean Elab

/-- A message, of Lean's or of ours. -/
structure Note where
  /-- What it says. -/
  text : String
  /-- `error`, `warning` or `info`. -/
  severity : String := "error"
  /-- Where it begins. -/
  pos : Position := ⟨1, 0⟩
  /-- Where it ends. -/
  endPos : Option Position := none
  /-- Whether it is Lean's warning that a declaration uses `sorry`. -/
  isSorry : Bool := false

/-- Whether a message is an error. -/
def Note.isError (note : Note) : Bool := note.severity == "error"

/-- A message about a text that begins on `line` of another. -/
def Note.below (note : Note) (line : Nat) : Note :=
  let move (pos : Position) : Position := ⟨pos.line + line - 1, pos.column⟩
  { note with pos := move note.pos, endPos := note.endPos.map move }

/-- Whether `word` occurs in `text`. -/
def occursIn (word text : String) : Bool := (text.splitOn word).length > 1

/--
Lean's messages, as it would print them. The warning about `sorry` has no tag in
old releases, and its quotes have changed, but it has always begun in one way.
-/
def notesOf (messages : List Message) : IO (Array Note) :=
  messages.toArray.mapM fun message => do
    let text ← message.data.toString
    let severity := match message.severity with | .error => "error" | .warning => "warning" | _ => "info"
    return {
      text, severity, pos := message.pos, endPos := message.endPos
      isSorry := severity != "info" && text.startsWith "declaration uses " && occursIn "sorry" text }

/-- One parsed command. -/
structure Parsed where
  /-- The text that it is part of. -/
  input : Parser.InputContext
  /-- The parser just before it. -/
  start : Parser.ModuleParserState
  /-- Its syntax. -/
  stx : Syntax
  /-- Whether it needs info trees and linters, as plain `lean` has them. -/
  thorough : Bool

/-- Elaborates one command to its end, and gives its messages. Each engine has its own. -/
abbrev Elaborator := Parsed → Command.State → IO (Command.State × List Message)

/-- How to elaborate a run of commands. -/
structure Mode where
  /-- What elaborates each. -/
  elaborate : Elaborator
  /-- Do all that plain `lean` does. -/
  thorough : Bool := false
  /-- Go on after a command that has an error. -/
  allErrors : Bool := false
  /-- Keep each `example` as a definition, where the judge can find it. -/
  nameExamples : Bool := false

/-- A file as far as it has been elaborated. -/
structure Progress where
  /-- Lean's state after the last command. -/
  state : Command.State
  /-- The commands so far. -/
  commands : Array Syntax := #[]
  /-- All that Lean has said. -/
  notes : Array Note := #[]
  /-- Whether any of that is an error. -/
  failed : Bool := false
  /-- Whether any of it is a syntax error. -/
  unreadable : Bool := false
  /-- The command at which a syntax error has stopped it, as far as that could be read. -/
  stuck : Option Syntax := none
  /-- Whether `#exit` or a stray `import` has ended the file. -/
  exited : Bool := false
  /-- How many `example`s have been given names. -/
  examples : Nat := 0

/-- Text to be parsed, under the name that `lean --stdin` gives it. -/
def inputOf (text : String) : Parser.InputContext := Parser.mkInputContext text "<stdin>"

/-- The innermost scope. -/
def scopeOf (state : Command.State) : Command.Scope := state.scopes.head!

/-- Replaces the innermost scope. -/
def withScope (state : Command.State) (scope : Command.Scope) : Command.State :=
  { state with scopes := scope :: state.scopes.drop 1 }

/-- Changes the options of the innermost scope. -/
def modifyOptions (state : Command.State) (f : Options → Options) : Command.State :=
  withScope state { scopeOf state with opts := f (scopeOf state).opts }

/-- A command without any `open … in` or the like before it. -/
partial def withoutPrefix (stx : Syntax) : Syntax :=
  if stx.isOfKind `Lean.Parser.Command.in then withoutPrefix stx[2] else stx

/-- The namespace of the `example`s that have been given names. -/
def exampleRoot : Name := `_example

/--
A declaration `example …` as `private def name variables …`. A definition takes
only the section variables that its body uses, and a problem's `sorry` uses
none; binding them all gives the problem and the candidate one type.
-/
private def exampleAsDef? (stx : Syntax) (name : Name) (scope : Command.Scope) : Option Syntax :=
  if !(stx.isOfKind ``Parser.Command.declaration && stx[1].isOfKind `Lean.Parser.Command.example) then none else
  let keyword := stx[1][0]
  let hidden := mkNullNode #[mkNode `Lean.Parser.Command.private #[mkAtomFrom keyword "private"]]
  let modifiers := if stx[0][2].getArgs.isEmpty then stx[0].setArg 2 hidden else stx[0]
  let id := mkNode ``Parser.Command.declId #[mkIdentFrom keyword (`_root_ ++ name), mkNullNode]
  let signature := stx[1][1].setArg 0 (mkNullNode (scope.varDecls.map (·.raw) ++ stx[1][1][0].getArgs))
  some <| (stx.setArg 0 modifiers).setArg 1 <| mkNode ``Parser.Command.definition
    #[mkAtomFrom keyword "def", id, signature, stx[1][2], mkNullNode]

/-- Names the `example`s in a command, counting on from the state. -/
private def nameExamples (scope : Command.Scope) (stx : Syntax) : StateM Nat Syntax :=
  stx.replaceM fun node => do
    let some named := exampleAsDef? node (.str exampleRoot s!"n{← get}") scope | return none
    modify (· + 1)
    return some named

/-- Hides the section variables from a named `example`, which has bound them for itself; and it may be a proof. -/
private def withoutVariables (elaborate : Elaborator) : Elaborator := fun command state => do
  let opts := (scopeOf state).opts.setBool `linter.defProp false
  let (after, messages) ← elaborate command <| withScope state { scopeOf state with varDecls := #[], varUIds := #[], opts }
  return ({ after with scopes := state.scopes }, messages)

/-- Whether any node of `stx` passes a test. -/
partial def anyNode (stx : Syntax) (test : Syntax → Bool) : Bool := test stx || stx.getArgs.any (anyNode · test)

/-- Whether a linter's warning could decide the fate of this command. -/
private def heedsLinters (scope : Command.Scope) (stx : Syntax) : Bool :=
  scope.opts.getBool `warningAsError || anyNode stx fun node =>
    node.isOfKind `Lean.guardMsgsCmd || node.getId == `warningAsError

/-- Records messages. -/
private def Progress.log (progress : Progress) (messages : List Message) : IO Progress := do
  let notes ← notesOf messages
  return { progress with
    notes := progress.notes ++ notes, failed := progress.failed || notes.any (·.isError) }

/-- Elaborates one parsed command. -/
private def Progress.command (progress : Progress) (mode : Mode) (input : Parser.InputContext)
    (start : Parser.ModuleParserState) (stx : Syntax) : IO Progress := do
  let scope := scopeOf progress.state
  let (stx, examples) : Syntax × Nat :=
    if mode.nameExamples then nameExamples scope stx progress.examples else (stx, progress.examples)
  let elaborate := if examples == progress.examples then mode.elaborate else withoutVariables mode.elaborate
  let thorough := mode.thorough || heedsLinters scope stx
  let (state, messages) ← elaborate { input, start, stx, thorough } progress.state
  Progress.log { progress with
    state := { state with messages := {}, infoState := {} }
    commands := progress.commands.push stx
    exited := Parser.isTerminalCommand stx
    examples } messages

/-- Whether the parser has met the end of its text, for which it makes up an empty command. -/
private def isEnd (stx : Syntax) : Bool := Parser.isTerminalCommand stx && stx[0] matches .atom _ ""

mutual

/-- Elaborates a command. An `example` after `in` must wait for the variables that come before it. -/
partial def Progress.prefixed (progress : Progress) (mode : Mode) (input : Parser.InputContext)
    (start : Parser.ModuleParserState) (stx : Syntax) : IO Progress := do
  unless mode.nameExamples && stx.isOfKind `Lean.Parser.Command.in &&
      (withoutPrefix stx)[1].isOfKind `Lean.Parser.Command.example do
    return ← progress.command mode input start stx
  let progress ← progress.run mode (inputOf "section") {}
  let progress ← progress.command mode input start stx[0]
  let progress ← progress.prefixed mode input start stx[2]
  progress.run mode (inputOf "end") {}

/--
Elaborates the commands of `input` from where `parser` stands. Only a thorough
run goes on past a syntax error: Lean's recovery can read a comment or a string
as commands, and the gate has not looked there.
-/
partial def Progress.run (progress : Progress) (mode : Mode) (input : Parser.InputContext)
    (parser : Parser.ModuleParserState := {}) : IO Progress := do
  let stopped (progress : Progress) := progress.exited || progress.failed && !mode.allErrors
  if stopped progress then return progress
  let scope := scopeOf progress.state
  let (stx, next, log) := Parser.parseCommand input {
    env := progress.state.env, options := scope.opts
    currNamespace := scope.currNamespace, openDecls := scope.openDecls } parser {}
  let unreadable := log.toList.any (·.severity matches .error)
  let progress ← Progress.log { progress with unreadable := progress.unreadable || unreadable } log.toList
  if unreadable && !mode.thorough then return { progress with stuck := some stx }
  if stopped progress || isEnd stx then return progress
  (← progress.prefixed mode input parser stx).run mode input next

end

/-- The last part of a name. -/
def lastPart : Name → String
  | .str _ part => part
  | _ => ""

/-- The name that a command gives to its theorem or definition. `lemma` is Mathlib's. -/
private def writtenName? (command : Syntax) : Option Name :=
  let stx := withoutPrefix command
  if (stx.isOfKind ``Parser.Command.declaration || stx.isOfKind `lemma) &&
    stx[1][1].isOfKind ``Parser.Command.declId then some stx[1][1][0].getId
  else none

/--
A name that a command was written to declare, and that is not among `declared`.
Lean 4.9 can drop a theorem that ends in `apply?`, and say nothing.
-/
def undeclared? (commands : Array Syntax) (declared : Array Name) : Option Name :=
  let parts := declared.foldl (init := ({} : NameSet)) fun parts name =>
    parts.insert (.str .anonymous (lastPart name))
  (commands.filterMap writtenName?).find? fun name => !parts.contains (.str .anonymous (lastPart name))

end Proofgate
