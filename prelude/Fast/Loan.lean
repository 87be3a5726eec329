import Core.Serve

/-!
A prover must elaborate a problem's header, and the judge need not do so again.
A prover that no candidate has touched poses the whole problem, and lends the
judge its declarations. The judge trusts this file.

A borrowed problem has no elaborator's state, so the judge only accepts with
it. Before it refuses a proof, it poses the problem for itself.
-/

namespace Proofgate.Fast
open Lean Wire

/-- A problem with no key. Each string is a certificate. -/
private structure Loan where
  /-- What the header adds to the kernel's base, each after what it uses. -/
  header : String
  /-- The problem's `own`. -/
  own : String
  /-- Its `targets`, as axioms. -/
  targets : String
  /-- Their `isTheorem`, `isUnique`, `isHole` and `isProgram`. -/
  marks : Array (Bool × Bool × Bool × Bool)
  /-- Its `inline`, as axioms. -/
  inline : String
  /-- Its `assumed`, as the names of axioms. -/
  assumed : String
  /-- Its `autoBound`, likewise. -/
  autoBound : String
  /-- Its `limits`. -/
  limits : Nat × Nat
  deriving ToJson, FromJson

/-- Moves a declaration from those that wait to those in order, after any that it uses. -/
private partial def place (name : Name) : StateM (Table × Array Decl) Unit := do
  let some decl := (← get).1.at? name | return
  modify fun (waiting, placed) => (decl.names.foldl (·.erase ·) waiting, placed)
  decl.uses.forM place
  modify fun (waiting, placed) => (waiting, placed.push decl)

/-- Declarations in an order that the kernel can take. -/
private def sorted (decls : Array Decl) : Array Decl :=
  let waiting : Table := decls.foldl (fun all decl => decl.names.foldl (·.put · decl) all) {}
  ((decls.forM (place ·.name)).run (waiting, #[])).2.2

/-- A problem as a loan. -/
private def Loan.of (problem : Problem) : Except String Loan := do
  if problem.hasKey then throw "it has a key"
  let write (decls : Array Decl) := (·.1) <$> writeCertificate decls
  let writeNames (names : Array Name) := write <| names.map (.assuming ⟨·, [], .sort .zero⟩)
  return {
    header := ← write (sorted (Decl.since problem.imports problem.base)), own := ← write problem.own
    targets := ← write (problem.targets.map (.assuming ·.val))
    marks := problem.targets.map fun t => (t.isTheorem, t.isUnique, t.isHole, t.isProgram)
    inline := ← write (problem.inline.map .assuming)
    assumed := ← writeNames problem.assumed, autoBound := ← writeNames problem.autoBound, limits := problem.limits }

/-- The problem that was lent. The lender's kernel has checked its header. -/
private def Loan.problem? (loan : Loan) (library : Library) (task : TaskOptions) : Option Problem := do
  let read (text : String) := (·.1) <$> (readCertificate text).toOption
  let signatures (text : String) := (·.filterMap (·.signature?)) <$> read text
  let imports ← library.whole
  let targets := (← signatures loan.targets).zipWith (bs := loan.marks) fun val (isTheorem, isUnique, isHole, isProgram) =>
    { val, isTheorem, isUnique, isHole, isProgram : Target }
  if targets.isEmpty then none
  return Problem.unshadow {
    env := library.state.env, imports, task, targets, limits := loan.limits
    base := ← (← read loan.header).foldlM (fun env decl => (env.addDeclWithoutChecking decl.kernel).toOption) imports
    own := ← read loan.own, inline := ← signatures loan.inline
    assumed := (← signatures loan.assumed).map (·.name), autoBound := (← signatures loan.autoBound).map (·.name) }

/-- Readies a header, and adds the `loan` of its problem if that seems valid. -/
private def lend (text : String) (pieces : Array Piece) (task : TaskOptions) : SessionM Reply := do
  match ← (prepare text none).run with
  | .error notes => preparedReply (.error notes)
  | .ok prepared =>
    let library := { prepared.library with whole := some (.of prepared.library.state.env) }
    let posed ← (problemOf library prepared.header task pieces (vet := false)).run
    let loan := posed.toOption >>= fun problem => (Loan.of problem).toOption
    return (← preparedReply (.ok prepared)) ++ loan.toList.map ("loan", toJson ·)

/-- Takes a loan, if the judge finds no flaw in it. -/
private def borrow (text : String) (pieces : Array Piece) (task : TaskOptions) (loan : Loan) :
    SessionM (Option Prepared) := do
  let .ok (library, _) ← (beginFile (inputOf text) true).run | return none
  let some problem := loan.problem? library task | return none
  let .ok none ← remembering library.memo problem.flaw? | return none
  if problem.misfit?.isSome then return none
  return some { id := ← freshEnv, text, pieces, task, library, header := library.state, problem, isBorrowed := true }

/-- Whether a header is likely to cost more than a new prover does. -/
private def declares (text : String) : Bool :=
  (text.splitOn "\n").any fun line => ((line.splitOn " ").take 3).any
    ["def", "theorem", "lemma", "instance", "structure", "inductive", "class", "example"].contains

/--
Serves `prepare`. A judge that may `borrow` asks to unless it has met the
header: one that comes with a second statement is worth elaborating here.
-/
def prepareOrBorrow (request : Json) : SessionM Reply := do
  let (text, some pieces, task) ← question request | servePrepare request
  if ← flag request "lend" then return ← lend text pieces task
  let met := (← get).prepared.filter (·.text == text)
  let mut ready : Option Prepared := none
  if let some loan ← field? request "loan" then
    ready ← borrow text pieces task loan
  else if ← flag request "borrow" then
    if met.isEmpty && declares text then return [("borrow", toJson true)]
    ready := met.find? fun p => p.pieces == some pieces && p.task == task
  match ready with
  | some prepared => keep prepared; preparedReply (.ok prepared)
  | none => servePrepare request

end Proofgate.Fast
