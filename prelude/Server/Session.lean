import Judge.Axioms
import Judge.Problem

/-! What an engine remembers between requests: imports, headers, problems and environments. -/

namespace Proofgate
open Lean Elab

/-- One import set, loaded. -/
structure Library where
  /-- What was imported. -/
  imports : Array Import
  /-- Whether by a `module`. -/
  isModule : Bool
  /-- Whether every proof and definition is in view, as a judge needs. -/
  everything : Bool
  /-- The state just after importing. -/
  state : Command.State
  /-- The axioms under its constants, as far as they have been walked. -/
  memo : IO.Ref AxiomMemo

/-- A header, and for a judge its problem, ready for candidates. -/
structure Prepared where
  /-- Its number as an environment. -/
  id : Nat
  /-- The header's text. -/
  text : String
  /-- The statement, if it was prepared for a judge. -/
  pieces : Option (Array Piece)
  /-- Its imports. -/
  library : Library
  /-- The state after the header. -/
  header : Command.State
  /-- The elaborated statement. -/
  problem : Option Problem

/-- An engine's memory. -/
structure Session where
  /-- From the command line. -/
  options : Options
  /-- False in a fork, which has its one import set and may load no other. -/
  mayImport : Bool := true
  /-- The import sets. -/
  libraries : Array Library := #[]
  /-- The most recently used first. -/
  prepared : List Prepared := []
  /-- What plain commands have left; kept for good, as the REPL does. -/
  envs : Std.HashMap Nat Command.State := {}
  /-- The next environment's number. -/
  nextEnv : Nat := 0
  /-- The next sorry's number. -/
  nextSorry : Nat := 0

/-- Serving requests. -/
abbrev SessionM := StateRefT Session IO

/-- How many prepared problems are kept. -/
def preparedMax : Nat := 16

/-- Takes the next environment's number. -/
def freshEnv : SessionM Nat := modifyGet fun s => (s.nextEnv, { s with nextEnv := s.nextEnv + 1 })

/-- Reads a file's imports, loading them if they are new. Fails with Lean's messages. -/
def beginFile (input : Parser.InputContext) (everything : Bool) :
    ExceptT (Array Message) SessionM (Library × Parser.ModuleParserState) := do
  let (header, parser, log) ← Parser.parseHeader input
  if log.hasErrors then throw log.toArray
  let (imports, isModule) := (HeaderSyntax.imports header, HeaderSyntax.isModule header)
  let everything := everything || !isModule
  let session ← get
  if let some library := session.libraries.find? fun library =>
      library.imports == imports && library.isModule == isModule && library.everything == everything
    then return (library, parser)
  unless session.mayImport do
    throw #[{ fileName := "", pos := ⟨1, 0⟩, data := "these are not the imports that the engine loaded" }]
  let (env, log) ← Compat.load header input session.options everything
  if log.hasErrors then throw log.toArray
  let state ← Compat.initialState env session.options
  let library := { imports, isModule, everything, state, memo := ← IO.mkRef {} }
  modify fun s => { s with libraries := s.libraries.push library }
  return (library, parser)

/-- Elaborates a header, unless a recent problem had the same. -/
private def headerOf (text : String) (forJudge : Bool) :
    ExceptT (Array Message) SessionM (Library × Command.State) := do
  if let some p := (← get).prepared.find? fun p => p.pieces.isSome == forJudge && p.text == text then
    return (p.library, p.header)
  let input := Compat.input text.toFileMap
  let (library, parser) ← beginFile input forJudge
  let progress ← Progress.run { state := library.state } {} input parser
  if progress.failed then throw progress.messages
  return (library, progress.state)

/-- Readies a header for a prover or, with `pieces`, a problem for a judge. -/
def prepare (text : String) (pieces : Option (Array Piece)) :
    ExceptT (Array Message) SessionM Prepared := do
  let prepared ← match (← get).prepared.find? fun p => p.text == text && p.pieces == pieces with
    | some prepared => pure prepared
    | none => do
      let (library, header) ← headerOf text pieces.isSome
      let problem ← pieces.mapM fun pieces => do ofExcept (← Problem.elaborate header pieces |>.run)
      pure { id := ← freshEnv, text, pieces, library, header, problem }
  modify fun s => { s with
    prepared := (prepared :: s.prepared.filter (·.id != prepared.id)).take preparedMax }
  return prepared

/-- Decides a case, and keeps what the walk has learnt about the imports. -/
def Library.remembering (library : Library) (walk : EStateM Refusal Walk α) :
    BaseIO (Except Refusal α) := do
  match walk { imported := ← library.memo.swap {} } with
  | .ok value walk => library.memo.set walk.imported; return .ok value
  | .error refusal walk => library.memo.set walk.imported; return .error refusal

end Proofgate
