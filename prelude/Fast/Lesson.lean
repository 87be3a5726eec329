import Core.Session
import Fast.Spared

/-!
Some work concerns only the imports, and would be lost with the fork that did
it: the judge's walk, and the indexes of `exact?` and `rw?`. The fork names such
work in a lesson. The engine then does it for itself, trusting nothing of the
fork's, and later forks inherit the result.
-/

namespace Proofgate.Fast
open Lean Meta

/-- An index that Lean builds when it is first needed, and keeps in a global. -/
private structure Index where
  /-- The lesson that asks for it. -/
  lesson : String
  /-- A command that needs it. -/
  command : String
  /-- The global, whose value is a new object after each use. -/
  global : IO.Ref (Option NonScalar)

/-- A global as one of objects that have only their identity. -/
private def untyped (ref : IO.Ref (Option α)) : IO.Ref (Option NonScalar) := unsafe unsafeCast ref

/-- Those of Lean's own tactics. Their globals are private. -/
private def indexes : List Index := [
  { lesson := "exact?", command := "example (a b : Nat) : a + b = b + a := by exact?"
    global := untyped <| by_elab
      return mkConst (mkPrivateNameCore `Lean.Meta.Tactic.LibrarySearch `Lean.Meta.LibrarySearch.ext) },
  { lesson := "rw?", command := "example (a b : Nat) : a + b = b + a := by rw?"
    global := untyped <| by_elab
      return mkConst (mkPrivateNameCore `Lean.Meta.Tactic.Rewrites `Lean.Meta.Rewrites.ext) }]

/-- The CPU time of each index that the engine has built. -/
private initialize buildTimes : IO.Ref (List (String × Nat)) ← IO.mkRef []

/-- A walk of fewer constants than this is not worth a lesson. -/
private def walkMin : Nat := 1000

/-- The imported constants from which this request's walk began. Provers inherit the engine, so it hears of no key. -/
private def walkRoots (session : Session) (request : Json) : Array Name := Id.run do
  let id := (request.getObjValAs? Nat "env").toOption
  let some { problem := some problem, .. } := session.prepared.find? fun p => id.all (· == p.id) | return #[]
  if problem.hasKey then return #[]
  let offered := (request.getObjValAs? String "certificate").toOption >>= (readCertificate · |>.toOption)
  let decls := (offered.map (·.1)).getD #[] ++ problem.targets.map (.assuming ·.val) ++ problem.own ++
    Decl.since problem.imports problem.base
  return (NameSet.ofArray (decls.flatMap (·.uses))).toArray.filter fun name => (problem.imports.at? name).isSome

/-- How many imported constants have been walked. -/
private def walked : SessionM Nat := do
  (← get).libraries.foldlM (fun sum library => return sum + (← library.memo.get).size) 0

/--
Serves a request, charges it for any inherited index that it uses, and gives the lesson to
be drawn. Heartbeats cannot be charged, so a request with a cap on them inherits none.
-/
def observing (request : Json) (serve : SessionM α) : SessionM (α × Option String) := do
  if (request.getObjValAs? Nat "heartbeats").toOption.any (· != 0) then indexes.forM (·.global.set none)
  let (known, before) := (← walked, ← indexes.mapM (·.global.get))
  let result ← serve
  let mut lesson := none
  for index in indexes, was in before do
    let now ← index.global.get
    if was.isNone && now.isSome then lesson := some index.lesson
    else unless unsafe ptrEq was now do spare (((← buildTimes.get).lookup index.lesson).getD 0)
  if (← walked) ≥ known + walkMin then
    lesson := some <| (walkRoots (← get) request).foldl (s!"{·} {·}") "walk"
  return (result, lesson)

/-- Does the work that a lesson names. What makes no sense is passed over. -/
def learn (session : Session) (lesson : String) : IO Unit := do
  let some library := session.libraries[0]? | return
  if let some index := indexes.find? (·.lesson == lesson) then
    if (← index.global.get).isSome then return
    let (_, micros) ← timed <|
      Progress.run { state := library.state } { elaborate := session.engine.elaborate } (inputOf index.command)
    buildTimes.modify ((lesson, micros) :: ·)
    discard <| unsafe Runtime.markPersistent (← index.global.get)
  else if let ("walk" :: names, some imports) := (lesson.splitOn " ", library.whole) then
    for name in names do
      discard <| remembering library.memo <|
        axiomsUnder { table := {}, base := imports, imports, assumed := #[] } name.toName

end Proofgate.Fast
