import Core.Judge.Checks

/-! Elaborates a problem's text, which is trusted, into a `Problem`. -/

namespace Proofgate
open Lean Elab

/-- What a piece of a problem is for. -/
inductive Role
  /-- Definitions and commands between targets. -/
  | context
  /-- A declaration to be proved. -/
  | target
  /-- An answer hole, filled with the true answer. -/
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
    " (the comment on the line after the hole was taken as the answer)" else ""
  #[{ text := s!"the statement or its answer does not elaborate{source}; \
    Lean's message is withheld, since it might quote the answer" }]

/-- The problem with all that `env` declares after the header. -/
private def Problem.upTo (problem : Problem) (setting : Setting) (env : Environment) : Problem :=
  let isTarget (decl : Decl) := problem.targets.any (·.val.name == decl.name)
  let later := (Decl.since (.of setting.header.env) (.of env)).filter (!isTarget ·)
  { problem with env, own := setting.blank.own ++ later : Problem }.unshadow

/-- Whether the errors of a piece of context leave the problem valid. -/
private def excusable (setting : Setting) (problem : Problem) (earlier : Array Syntax) (before : Environment)
    (after : Progress) : IO Bool := do
  let declared := (Decl.since (.of before) (.of after.state.env)).map (·.name)
  if after.unreadable || (undeclared? after.commands declared).isSome then return false
  return (← remembering setting.memo (awaitsProof (problem.upTo setting before) earlier after)) matches .ok true

/-- Elaborates the pieces, each in the role that it has. -/
private def poseAsGiven (setting : Setting) (pieces : Array Piece) : ExceptT Failure IO Problem := do
  let fail {α} (text : String) (suspect : Option Nat) : ExceptT Failure IO α :=
    throw { notes := #[{ text }], suspect }
  let mut problem := setting.blank
  let mut progress : Progress := { state := setting.header }
  let mut holes : Array Piece := #[]
  let mut places : Array Nat := #[] -- the piece that each target came from
  let mut suspect : Option Nat := none
  let mut targetCommands : Array Syntax := #[]
  let mut number := 0
  for piece in pieces do
    let before := progress.state
    if piece.role == .hole then holes := holes.push piece
    progress ← Progress.run
      { state := modifyOptions before (·.setBool `warn.sorry false)
        examples := progress.examples, exited := progress.exited }
      { elaborate := setting.elaborate, nameExamples := piece.isExample, allErrors := true } (inputOf piece.text)
    if progress.notes.any fun note => note.isError && !note.isSorry then
      unless piece.role == .context && (← excusable setting problem targetCommands before.env progress) do
        throw { notes := if holes.isEmpty then progress.notes else withheld holes, suspect }
    unless piece.role == .context do
      let some target := principal before.env progress.state.env
        | fail "a target of the problem declares no theorem or definition" none
      if piece.role == .hole then problem := { problem with holes := problem.holes.push target.val }
      else
        problem := { problem with targets := problem.targets.push target }
        places := places.push number
        targetCommands := targetCommands ++ progress.commands
        if piece.unfilled.isSome && !target.isUnique then suspect := some number
    number := number + 1
  if problem.targets.isEmpty && !pieces.isEmpty then fail "the problem has no target" none
  let posed := problem.upTo setting progress.state.env
  match ← remembering setting.memo posed.flaw? with
  | .ok none => return posed
  | .ok (some (.choice target detail)) => fail detail places[target]?
  | .ok (some (.unwinnable detail)) => fail detail none
  | .error refusal =>
    if !holes.isEmpty then throw { notes := withheld holes, suspect := none }
    fail s!"no proof of the statement could be accepted: {refusal.detail}" none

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
