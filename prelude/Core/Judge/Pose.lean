import Core.Judge.Checks
import Core.Judge.Inline

/-! Elaborates a problem's text, which is trusted, into a `Problem`. -/

namespace Proofgate
open Lean Elab

/-- What a piece of a problem is for. -/
inductive Role
  /-- Definitions and commands between targets. -/
  | context
  /-- A declaration to be proved. -/
  | target
  /-- A hole, filled with its key if it has one. -/
  | hole
  deriving BEq

/-- Part of a problem, after its header. -/
structure Piece where
  /-- Whole commands. -/
  text : String
  /-- What they are for. -/
  role : Role
  /-- Whether it is an `example`, which needs a name. -/
  isExample : Bool := false
  /-- Whether the answer in it was taken from a comment. -/
  fromComment : Bool := false
  /-- The text with no answer, if it is a hole only where a statement depends on its value. -/
  unfilled : Option String := none
  /-- Whether its signature has answers, each marked as `Inline` expects. -/
  hasAnswers : Bool := false
  /-- Whether the candidate must fill it with a program. -/
  isProgram : Bool := false
  /-- The problem's line on which it begins. -/
  line : Nat := 1
  deriving BEq

/-- Where the posing of a problem starts. -/
structure Setting where
  /-- The engine's own. -/
  elaborate : Elaborator
  /-- The state after the header. -/
  header : Command.State
  /-- The problem of no pieces. -/
  blank : Problem
  /-- What is known of the imports. -/
  memo : IO.Ref AxiomMemo
  /-- False if the search for flaws is left to a judge that borrows the problem. -/
  vet : Bool

/-- Why one reading of a problem failed. -/
private structure Failure where
  /-- What to say. -/
  notes : Array Note
  /-- The number of a piece that was read as a target, and might do as a hole. -/
  suspect : Option Nat

/-- The constant that a command was written to declare, of all that it added. -/
private def principal (before after : Environment) : Option Target := do
  let written := (Decl.since (.of before) (.of after)).filterMap fun decl => do
    return ((← declRangeExt.find? after decl.name).range.pos, decl)
  let (_, decl) ← (written.qsort fun (a, _) (b, _) =>
    a.line < b.line || a.line == b.line && a.column < b.column)[0]?
  let val ← decl.signature?
  match decl.kernel with
  | .thmDecl _ => return { val, isTheorem := true, isUnique := true }
  | .defnDecl _ => return { val, isTheorem := false, isUnique := hasOneValue (.of after) val }
  | _ => none

/-- What to say in place of Lean's messages, once `holes` have been filled. -/
private def withheld (holes : Array Piece) : Array Note :=
  let source := if holes.any (·.fromComment) then
    " (the comment on the line after the hole was taken as the answer; holes=free takes none)" else ""
  #[{ text := s!"the statement or its answer does not elaborate{source}; \
    Lean's message is withheld, since it might quote the answer", pos := ⟨holes.foldl (fun _ hole => hole.line) 1, 0⟩ }]

/-- The problem with all that `env` declares after the header. -/
private def Problem.upTo (problem : Problem) (setting : Setting) (env : Environment) : Problem :=
  let isTarget (decl : Decl) := problem.targets.any (·.val.name == decl.name)
  let later := (Decl.since (.of setting.header.env) (.of env)).filter (!isTarget ·)
  let assumed := (KernelEnv.of env).added.filterMap fun info =>
    if (info matches .axiomInfo _ | .thmInfo _) && problem.task.assume.contains (toString (shown info.name))
    then some info.name else none
  { problem with env, own := problem.own ++ later, assumed : Problem }.unshadow

/-- Adds a hole. Under `free` it is the candidate's to choose, and its text is only a stub. -/
private def Problem.addHole (problem : Problem) (hole : Target) : Problem :=
  if problem.task.holes == .free then { problem with targets := problem.targets.push { hole with isHole := true } }
  else { problem with holes := problem.holes.push hole.val }

/-- Adds a target, after a hole for each answer in its signature. -/
private def Problem.addTarget (problem : Problem) (target : Target) (hasAnswers : Bool) : Problem :=
  let isFree := problem.task.holes == .free
  let (type, keys) : Expr × Array Decl :=
    if hasAnswers then Inline.lift target.val (!isFree) [] target.val.type #[] else (target.val.type, #[])
  let holes := keys.filterMap (·.signature?)
  let problem := holes.foldl (·.addHole { val := ·, isTheorem := false, isUnique := false }) problem
  { problem with
    own := if isFree then problem.own else problem.own ++ keys
    inline := problem.inline ++ holes
    targets := problem.targets.push { target with val := { target.val with type }, isHole := isFree && !target.isTheorem } }

/-- The implicit variables at the start of a type that none of `written` binds. -/
private partial def autoBoundIn (written : Array Syntax) : Expr → Array Name
  | .forallE name _ body kind =>
    let isBinder (stx : Syntax) := [`Lean.Parser.Term.implicitBinder, `Lean.Parser.Term.explicitBinder].any stx.isOfKind
    let bound := written.any (anyNode · fun stx => isBinder stx && stx[1].getArgs.any (·.getId == name))
    let rest := autoBoundIn written body
    if kind matches .implicit && name matches .str .anonymous _ && !bound then #[name] ++ rest else rest
  | _ => #[]

/-- Declares `Inline.marker`, in the first way that this Lean and this file allow. -/
private def withMarker (setting : Setting) : IO Command.State := do
  let declare (modifier : String) := Progress.run { state := setting.header } { elaborate := setting.elaborate } <|
    inputOf s!"{modifier}def _root_.{Inline.marker}.\{proofgate_u} \{α : Sort proofgate_u} (a : α) : α := a"
  let first ← declare "public "
  if first.failed then return (← declare "").state else return first.state

/-- Why a problem does not fit its options, if it does not. -/
def Problem.misfit? (problem : Problem) : Option String := Id.run do
  let task := problem.task
  let has (names : Array Name) (name : String) := names.any fun own => toString (shown own) == name
  let targets := problem.targets.map (·.val.name)
  if let some name := task.targets.find? (!has targets ·) then
    return s!"targets: the problem has no target {name}; give its full name"
  if let some name := task.assume.find? fun name => !has problem.assumed name || has targets name then
    return s!"assume: the problem has no axiom or theorem {name} that is not a target; give its full name"
  if task.mayDeny then
    unless problem.targets.size == 1 && !problem.targets.any (!·.isTheorem) do
      return "only one theorem can be disproved, with no hole for the candidate to fill; name it with targets="
  return none

/-- Whether the errors of a piece of context leave the problem valid. -/
private def excusable (setting : Setting) (problem : Problem) (earlier : Array Syntax) (before : Environment)
    (after : Progress) : IO Bool := do
  let declared := (Decl.since (.of before) (.of after.state.env)).map (·.name)
  if after.unreadable || (undeclared? after.commands declared).isSome then return false
  return (← remembering setting.memo (awaitsProof (problem.upTo setting before) earlier after)) matches .ok true

/-- Elaborates the pieces, each in the role that it has. -/
private def poseAsGiven (setting : Setting) (pieces : Array Piece) : ExceptT Failure IO Problem := do
  let fail {α} (text : String) (place suspect : Option Nat) : ExceptT Failure IO α :=
    throw { notes := #[{ text, pos := ⟨((place >>= (pieces[·]?)).map (·.line)).getD 1, 0⟩ }], suspect }
  let mut problem := setting.blank
  let mut progress : Progress := { state := setting.header }
  if pieces.any (·.hasAnswers) then progress := { state := ← withMarker setting }
  let mut keyed : Array Piece := #[]
  let mut places : Array (Name × Nat) := #[] -- the piece that each target and hole came from
  let mut suspect : Option Nat := none
  let mut targetCommands : Array Syntax := #[]
  let mut number := 0
  for piece in pieces do
    let before := progress.state
    let hasKey := (piece.role == .hole || piece.hasAnswers) && problem.task.holes != .free
    if hasKey then keyed := keyed.push piece
    progress ← Progress.run
      { state := modifyOptions before (·.setBool `warn.sorry false)
        examples := progress.examples, exited := progress.exited }
      { elaborate := setting.elaborate, nameExamples := piece.isExample, allErrors := true } (inputOf piece.text)
    if progress.notes.any fun note => note.isError && !note.isSorry then
      unless piece.role == .context && (← excusable setting problem targetCommands before.env progress) do
        throw { notes := if keyed.isEmpty then progress.notes.map (·.below piece.line) else withheld keyed, suspect }
    unless piece.role == .context do
      let some target := principal before.env progress.state.env
        | fail "a target of the problem declares no theorem or definition" number none
      let target := { target with isProgram := piece.isProgram }
      problem := if piece.role == .hole then problem.addHole target else problem.addTarget target piece.hasAnswers
      if hasKey && problem.task.holes == .find then
        let parts := (Decl.since (.of before.env) (.of progress.state.env)).filter (·.name != target.val.name)
        if parts.any fun part => part.uses.contains Inline.marker && !(part.kernel matches .thmDecl _) then
          fail "holes=find: an answer(…) cannot stand in a `let rec`; give it a definition of its own" number none
        problem := { problem with keyParts := problem.keyParts ++ parts.map (·.name) }
      let written := progress.commands ++ (scopeOf before).varDecls.map (·.raw)
      problem := { problem with autoBound := union problem.autoBound (autoBoundIn written target.val.type) }
      places := places.push (target.val.name, number)
      if piece.role == .target || problem.task.holes == .free then targetCommands := targetCommands ++ progress.commands
      if piece.role == .target && piece.unfilled.isSome && !target.isUnique then suspect := some number
    number := number + 1
  if problem.targets.isEmpty && !pieces.isEmpty then fail "the problem has no target" none none
  let posed := problem.upTo setting progress.state.env
  let placeOf (name : Name) := (places.find? fun (own, _) => own == name || under shadowRoot own == name).map (·.2)
  let finished := if problem.task.holes == .find then posed.hideKeys else posed
  if let some why := finished.misfit? then fail why none none
  unless setting.vet do return finished
  match ← remembering setting.memo posed.flaw? with
  | .ok none => return finished
  | .ok (some (.choice target detail)) =>
    let place := posed.targets[target]? >>= (placeOf ·.val.name)
    fail detail place place
  | .ok (some (.unfit name detail)) => fail detail (placeOf name) none
  | .error refusal =>
    if !keyed.isEmpty then throw { notes := withheld keyed, suspect := none }
    fail s!"no proof of the statement could be accepted: {refusal.detail}" none none

/--
Poses a problem, or says what is wrong with it. A piece that may be either is
read as a target until that proves wrong; those in `filled` have proved so.
-/
partial def pose (setting : Setting) (pieces : Array Piece) (filled : List Nat := []) :
    IO (Except (Array Note) Problem) := do
  let reading := pieces.foldl (init := #[]) fun (reading : Array Piece) piece =>
    reading.push <| match piece.unfilled with
      | some text => if filled.contains reading.size then piece else { piece with text, role := .target }
      | none => piece
  match ← (poseAsGiven setting reading).run with
  | .ok problem => return .ok problem
  | .error { notes, suspect } =>
    if let some number := suspect then
      if (pieces[number]? >>= (·.unfilled)).isSome then return ← pose setting pieces (number :: filled)
    return .error notes

end Proofgate
