import Core.Engine
import Core.Report
import Core.Writer

/-! The prover: runs a candidate. Nothing here is trusted. -/

namespace Proofgate
open Lean Elab

/-- Whole commands to elaborate. -/
inductive Step
  /-- Bytes of the candidate's code, and whether its `example`s need names. -/
  | code (start stop : Nat) (isExample : Bool)
  /-- Text of the problem. -/
  | supplied (text : String)

/-- What the prover is asked. -/
structure Attempt where
  /-- The candidate's code. -/
  code : String
  /-- What to elaborate after the header. -/
  steps : Array Step
  /-- Take no shortcut, since the code could tell. -/
  plain : Bool := false
  /-- Report every error, and not just the first. -/
  allErrors : Bool := false
  /-- Make a report, and offer a certificate even of a failure. -/
  report : Bool := false
  /-- The bytes at which the gate saw commands begin. A report goes on from one after a syntax error. -/
  resume : Array Nat := #[]
  /-- The most that `maxHeartbeats` may be; 0 for no bound. -/
  heartbeats : Nat := 0

/-- How an attempt ended. -/
inductive Outcome
  /-- Lean reported an error. -/
  | failed
  /-- Something is admitted. -/
  | admitted
  /-- There is something for the judge. -/
  | certified

/-- What a prover gives back. -/
structure Proved where
  /-- How it ended. -/
  outcome : Outcome
  /-- What Lean said. -/
  notes : Array Note
  /-- For the judge, if it is certified or a report was asked for. -/
  certificate : Option String := none
  /-- Whether the judge has kernel checks to make up. -/
  deferred : Bool := false
  /-- If one was asked for. -/
  report : Option Report := none

/-- Whether a value of `maxHeartbeats` allows more than `cap`. -/
private def exceeds (cap limit : Nat) : Bool := limit == 0 || limit > cap

/-- Syntax in which no `set_option maxHeartbeats` allows more than `cap`. -/
private partial def lowered (cap : Nat) : Syntax → Syntax
  | stx@(.node info kind args) =>
    let sets := stx[0] matches .atom _ "set_option" && stx[1].getId == `maxHeartbeats
    .node info kind <| args.map fun arg =>
      if sets && (arg.isNatLit?.map (exceeds cap)).getD false then (Syntax.mkNumLit (toString cap)).raw else lowered cap arg
  | stx => stx

/-- An elaborator under which `maxHeartbeats` is at most `cap`, whether it was set before or is set within. -/
private def capping (cap : Nat) (elaborate : Elaborator) : Elaborator := fun command state => do
  elaborate { command with stx := lowered cap command.stx } <| modifyOptions state fun options =>
    if exceeds cap (maxHeartbeats.get options) then maxHeartbeats.set options cap else options

/-- An elaborator for the problem's own commands, which lifts a cap that the candidate's have left. -/
private def uncapping (cap : Nat) (header : Command.State) (elaborate : Elaborator) : Elaborator := fun command state =>
  elaborate command <| modifyOptions state fun options =>
    if maxHeartbeats.get options == cap then maxHeartbeats.set options (maxHeartbeats.get (scopeOf header).opts) else options

/-- Part of the code, after as much blank space as leaves it at its own line and column. -/
private def excerpt (bytes : ByteArray) (start stop : Nat) (pos : Position) : String :=
  ("".pushn '\n' (pos.line - 1)).pushn ' ' pos.column ++ String.fromUTF8! (bytes.extract start stop)

/--
Elaborates bytes of the code. For a report it goes on after a syntax error, from
the gate's next command: Lean's own recovery may begin where the gate has not looked.
-/
private partial def runCode (mode : Mode) (attempt : Attempt) (report : IO.Ref Report) (progress : Progress)
    (start stop : Nat) : IO Progress := do
  let lines := FileMap.ofString attempt.code
  let input := inputOf (excerpt attempt.code.toUTF8 start stop (lines.toPosition ⟨start⟩))
  let after ← Progress.run { progress with stuck := none } mode input
  let (true, some stx) := (attempt.report, after.stuck) | return after
  let fault := after.notes.foldl (fun _ note => note.pos) ⟨1, 0⟩
  let precedes (a b : Position) := a.line < b.line || a.line == b.line && a.column < b.column
  if precedes (startOf input stx) fault then
    report.modifyGet fun so => ((), { so with written := so.written ++ writtenIn input stx after.state #[] true })
  let least := if precedes (startOf input stx) fault then fault else ⟨fault.line, fault.column + 1⟩
  let some next := attempt.resume.find? fun byte => start < byte && byte < stop && !precedes (lines.toPosition ⟨byte⟩) least
    | return after
  runCode mode attempt report after next stop

/--
Elaborates the steps, and gives the environments before and after each one that
was supplied. Of those only errors are kept, and they have no place in the code.
-/
private def runSteps (mode : Mode) (header : Command.State) (attempt : Attempt) (report : IO.Ref Report) :
    IO (Progress × Array (Environment × Environment)) := do
  let cap := attempt.heartbeats
  let (capped, uncapped) :=
    if cap == 0 then (mode.elaborate, mode.elaborate) else (capping cap mode.elaborate, uncapping cap header mode.elaborate)
  let elaborate := if attempt.report then reporting report capped else capped
  let mut progress : Progress := { state := header }
  let mut supplied := #[]
  for step in attempt.steps do
    match step with
    | .code start stop nameExamples =>
      progress ← runCode { mode with elaborate, nameExamples } attempt report progress start stop
    | .supplied text =>
      let after ← Progress.run { progress with notes := #[] } { mode with elaborate := uncapped } (inputOf text)
      let errors := (after.notes.filter (·.isError)).map fun note => { text := note.text : Note }
      supplied := supplied.push (progress.state.env, after.state.env)
      progress := { after with notes := progress.notes ++ errors }
  return (progress, supplied)

/-- Lean reports the jail's refusal as a bare error number. -/
private def explainRefusal (note : Note) : Note :=
  if !(note.isError && occursIn "operation not permitted" note.text) then note else
  { note with text := note.text ++ "\nA proof cannot start a program or write a file here. \
    `bv_decide` does both, to run its solver, and its proofs rest on native evaluation." }

/-- Elaborates a candidate after its problem's header. -/
def prove (engine : Engine) (header : Command.State) (attempt : Attempt) : IO Proved := do
  let allErrors := attempt.allErrors || attempt.report
  let prover ← engine.prover header allErrors
  let noted ← IO.mkRef ({} : Report)
  let (progress, supplied) ← runSteps { elaborate := prover.elaborate, thorough := attempt.plain, allErrors } header attempt noted
  let notes := progress.notes
  let report ← noted.modifyGet fun so => (if attempt.report then some so else none, so)
  let declared (_ : Unit) := Decl.since (.of header.env) (.of progress.state.env)
  let refused (outcome : Outcome) (notes : Array Note) : Proved := {
    outcome, notes, report
    certificate := report.map fun report =>
      match writeCertificate (report.abridge (declared ())) with | .ok (text, _) => text | .error _ => "" }
  if progress.failed then return refused .failed (notes.map explainRefusal)
  if notes.any (·.isSorry) then return refused .admitted notes
  let decls := declared ()
  if let some name := undeclared? progress.commands (decls.map (·.name)) then
    return refused .failed (notes.push { text := s!"Lean left {name} undeclared" })
  -- A `sorry` of the problem's own counts only if the proof rests on it, and the judge sees to that.
  let isSupplied (name : Name) := supplied.any fun (before, after) =>
    ((KernelEnv.of before).at? name).isNone && ((KernelEnv.of after).at? name).isSome
  match writeCertificate decls with
  | .error fault => return refused .failed (notes.push { text := fault })
  | .ok (certificate, hasSorry) =>
    if hasSorry && decls.any fun decl => decl.uses.contains `sorryAx && !isSupplied decl.name then
      return refused .admitted notes
    return { outcome := .certified, notes, report, certificate, deferred := ← prover.deferred }

end Proofgate
