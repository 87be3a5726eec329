import Core.Equality
import Core.Judge.Pose
import Spelling.Modules

/-! What an engine remembers between requests: imports, headers and problems. -/

namespace Proofgate
open Lean Elab

/-- One import set, loaded. -/
structure Library where
  /-- The imports, without comments or layout. -/
  key : String
  /-- Whether they begin with `module`. -/
  isModule : Bool
  /-- The state just after importing, exactly as `lean` has it. -/
  state : Command.State
  /-- The imports with every proof and value in view. A `module` has them only for a judge. -/
  whole : Option KernelEnv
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
  /-- What is asked of it. -/
  task : TaskOptions
  /-- Its imports. -/
  library : Library
  /-- The state after the header. -/
  header : Command.State
  /-- The elaborated statement. -/
  problem : Option Problem
  /-- Whether another process elaborated it, so that `header` is only the state after the imports. -/
  isBorrowed : Bool := false

/-- An engine's memory. -/
structure Session where
  /-- Which engine it is. -/
  engine : Engine
  /-- The fixes that the toolchain lacks. -/
  lacks : Shapes.Lacks
  /-- False once it has its one import set, and may load no other. -/
  mayImport : Bool := true
  /-- The import sets. -/
  libraries : Array Library := #[]
  /-- The most recently used first. -/
  prepared : List Prepared := []
  /-- The next environment's number. -/
  nextEnv : Nat := 0
  /-- Goes before the names of certificates. It lasts until a message shows it, so that a declaration keeps its name. -/
  namePrefix : Option String := none

/-- Serving requests. -/
abbrev SessionM := StateRefT Session IO

/-- How many prepared problems are kept. -/
def preparedMax : Nat := 16

/-- Takes the next environment's number. -/
def freshEnv : SessionM Nat := modifyGet fun s => (s.nextEnv, { s with nextEnv := s.nextEnv + 1 })

/-- Fails with `messages` if any is an error. -/
private def failOnErrors (messages : List Message) : ExceptT (Array Note) SessionM Unit := do
  let notes ← notesOf messages
  if notes.any (·.isError) then throw notes

/-- Reads a file's imports, loading them if they are new. Fails with Lean's messages. -/
def beginFile (input : Parser.InputContext) (forJudge : Bool) :
    ExceptT (Array Note) SessionM (Library × Parser.ModuleParserState) := do
  let (header, parser, log) ← Parser.parseHeader input
  failOnErrors log.toList
  let stx : Syntax := header
  let isModule := anyNode stx (·.isOfKind `Lean.Parser.Module.moduleTk)
  let session ← get
  let key := toString stx
  if let some library := session.libraries.find? fun l => l.key == key && (l.whole.isSome || !forJudge) then
    return (library, parser)
  unless session.mayImport do throw #[{ text := "these are not the imports that the engine loaded" }]
  (unsafe enableInitializersExecution : IO Unit)
  let (env, whole) ← if isModule && forJudge then do
      match ← (importBothViews input session.engine.options).toBaseIO with
      | .ok (env, whole) => pure (env, some whole)
      | .error fault => throw #[{ text := toString fault }]
    else do
      let (env, log) ← processHeader header session.engine.options {} input (leakEnv := true)
      failOnErrors log.toList
      pure (env, if isModule then none else some (KernelEnv.of env))
  let state ← session.engine.start (env.setMainModule `_stdin)
  let library : Library := { key, isModule, state, whole, memo := ← IO.mkRef {} }
  modify fun s => { s with libraries := s.libraries.push library }
  return (library, parser)

/-- Elaborates a header, unless a recent problem had the same. -/
private def headerOf (text : String) (forJudge : Bool) :
    ExceptT (Array Note) SessionM (Library × Command.State) := do
  let session ← get
  if let some p := session.prepared.find? fun p => !p.isBorrowed && p.pieces.isSome == forJudge && p.text == text then
    return (p.library, p.header)
  let input := inputOf text
  let (library, parser) ← beginFile input forJudge
  let progress ← Progress.run { state := library.state } { elaborate := session.engine.elaborate } input parser
  if progress.failed then throw progress.notes
  return (library, progress.state)

/--
Poses a problem after its header. A `module` is elaborated with its imports'
proofs hidden, and the kernel must see them; so its header is not part of the
kernel's base, and what a proof uses of it is replayed.
-/
def problemOf (library : Library) (header : Command.State) (task : TaskOptions) (pieces : Array Piece) (vet := true) :
    ExceptT (Array Note) SessionM Problem := do
  let engine := (← get).engine
  let some imports := library.whole | throw #[{ text := "these imports were not loaded for a judge" }]
  let blank : Problem := { env := header.env, imports, base := .of header.env, limits := engine.limits header, task }
  let blank := if !library.isModule then blank else
    { blank with base := imports, own := Decl.since (.of library.state.env) blank.base }
  match ← pose { elaborate := engine.elaborate, header, blank, memo := library.memo, vet } pieces with
  | .ok problem => return problem
  | .error notes => throw notes

/-- Makes a problem the most recently used. -/
def keep (prepared : Prepared) : SessionM Unit :=
  modify fun s => { s with prepared := (prepared :: s.prepared.filter (·.id != prepared.id)).take preparedMax }

/-- Readies a header for a prover or, with `pieces`, a problem for a judge. -/
def prepare (text : String) (pieces : Option (Array Piece)) (task : TaskOptions := {}) :
    ExceptT (Array Note) SessionM Prepared := do
  let isIt (p : Prepared) := !p.isBorrowed && p.text == text && p.pieces == pieces && p.task == task
  let prepared ← match (← get).prepared.find? isIt with
    | some prepared => pure prepared
    | none => do
      let (library, header) ← headerOf text pieces.isSome
      let problem ← pieces.mapM (problemOf library header task)
      pure { id := ← freshEnv, text, pieces, task, library, header, problem : Prepared }
  keep prepared
  return prepared

/-- Has the judge decide a case, with any proofs that can be found that its fillings equal their keys. -/
partial def decideCase (lacks : Shapes.Lacks) (library : Library) (problem : Problem) (case : Case) :
    SessionM (Except Refusal Approval) := do
  let result ← remembering library.memo (audit lacks problem case) (← get).engine.check
  let .error { unequal := some (hole, env), .. } := result | return result
  if case.evidence.any (·.name == evidenceName hole) then return result
  let found ← Equality.search (← get).engine library.state problem env hole
  unless found.any (·.name == evidenceName hole) do return result
  decideCase lacks library problem { case with evidence := case.evidence ++ found }

end Proofgate
