import Core.Commands
import Core.Judge.Decl

/-! What a prover notes for a report: the goal at each `sorry`, and the declarations that were written. -/

namespace Proofgate
open Lean Elab

/-- A `sorry` in the text. -/
structure Sorry where
  /-- Where it begins. -/
  pos : Position
  /-- Where it ends. -/
  endPos : Position
  /-- Its goal, as Lean shows it. -/
  goal : String

/-- A declaration in the text. -/
structure Written where
  /-- Its full name. -/
  name : Name
  /-- Where its command begins. -/
  pos : Position
  /-- Whether Lean had an error in that command. -/
  failed : Bool

/-- All that is noted of a candidate. -/
structure Report where
  /-- In the order that the REPL gives them. -/
  sorries : Array Sorry := #[]
  /-- In the order of the text. -/
  written : Array Written := #[]

/-- Where a piece of syntax begins. -/
def startOf (input : Parser.InputContext) (stx : Syntax) : Position :=
  (stx.getPos?.map input.fileMap.toPosition).getD ⟨1, 0⟩

/-- The sorries in an info tree, each with whether it is a tactic. -/
private partial def sorriesBelow (input : Parser.InputContext) (context : Option ContextInfo) :
    InfoTree → IO (Array (Bool × Sorry))
  | .context inner tree => sorriesBelow input (inner.mergeIntoOuter? context) tree
  | .node info children => do
    let found (isTactic : Bool) (stx : Syntax) (goal : Format) : Array (Bool × Sorry) :=
      let pos := startOf input stx
      #[(isTactic, { pos, endPos := (stx.getTailPos?.map input.fileMap.toPosition).getD pos, goal := toString goal })]
    match context, info with
    | some context, .ofTacticInfo step =>
      if step.stx.isOfKind `Lean.Parser.Tactic.tacticSorry then
        let goal :: _ := step.goalsBefore | return #[]
        return found true step.stx (← { context with mctx := step.mctxBefore }.runMetaM {} (Meta.ppGoal goal))
    | some context, .ofTermInfo term =>
      if term.stx.isOfKind `Lean.Parser.Term.sorry && term.expectedType?.isSome then
        return found false term.stx <| ← context.runMetaM term.lctx do
          Meta.ppGoal (← Meta.mkFreshExprMVar term.expectedType?).mvarId!
    | _, _ => pure ()
    children.toList.foldlM (fun all child => return all ++ (← sorriesBelow input context child)) #[]
  | _ => return #[]

/-- The sorries of the command that left `state`: its tactics first, and then its terms. -/
def sorriesOf (input : Parser.InputContext) (state : Command.State) : IO (Array Sorry) :=
  state.infoState.trees.toList.foldlM (init := #[]) fun all tree => do
    let found ← sorriesBelow input none tree
    return all ++ (found.filter (·.1) ++ found.filter (!·.1)).map (·.2)

/-- The names that a command gives to its declarations, as they are written. -/
private partial def declaredIn (stx : Syntax) : Array Name :=
  if stx.isOfKind ``Parser.Command.declId then #[stx[0].getId] else stx.getArgs.foldl (· ++ declaredIn ·) #[]

/-- The declarations of a command that was given `before`, and made `added`. An `example` has no name. -/
def writtenIn (input : Parser.InputContext) (stx : Syntax) (before : Command.State) (added : Array Decl)
    (failed : Bool) : Array Written :=
  (declaredIn stx).map fun name =>
    let full := if (`_root_).isPrefixOf name then name.replacePrefix `_root_ .anonymous
      else under (scopeOf before).currNamespace name
    { name := full, pos := startOf input stx, failed := failed || !added.any (shown ·.name == full) }

/-- An elaborator that also adds to a report. -/
def reporting (report : IO.Ref Report) (elaborate : Elaborator) : Elaborator := fun command state => do
  let (after, messages) ← elaborate { command with thorough := true } state
  let sorries ← sorriesOf command.input after
  let written := writtenIn command.input command.stx state (Decl.since (.of state.env) (.of after.env))
    (messages.any (·.severity matches .error) || anyNode command.stx (·.isOfKind `missing))
  report.modifyGet fun so => ((), { sorries := so.sorries ++ sorries, written := so.written ++ written })
  return (after, messages)

/-- Adds to `used` those of `lemmas` that a declaration rests on. -/
private partial def lemmasUnder (lemmas : Table) (used : NameSet) (decl : Decl) : NameSet :=
  decl.uses.foldl (init := used) fun used name =>
    match lemmas.at? name with
    | some found => if used.contains name then used else lemmasUnder lemmas (used.insert name) found
    | none => used

/--
What the judge needs of a refused candidate. A written theorem that has a `sorry` of its
own loses the rest of its proof, and with that the lemmas that tactics made for it.
-/
def Report.abridge (report : Report) (decls : Array Decl) : Array Decl :=
  let written := report.written.foldl (init := ({} : NameSet)) fun names one => names.insert one.name
  let isWritten (decl : Decl) := written.contains (shown decl.name)
  let isMade (decl : Decl) := decl.kernel matches .thmDecl _ && !isWritten decl
  let decls := decls.map fun decl => match decl.kernel with
    | .thmDecl val =>
      if isWritten decl && decl.uses.contains `sorryAx then .proving val.toConstantVal (.const `sorryAx []) else decl
    | _ => decl
  let lemmas : Table := (decls.filter isMade).foldl (fun all decl => all.put decl.name decl) {}
  let used := (decls.filter (!isMade ·)).foldl (lemmasUnder lemmas) {}
  decls.filter fun decl => !isMade decl || used.contains decl.name

end Proofgate
