import Core.Engine
import Core.Explain

/-!
Looks for a proof that a filling equals its key, where the kernel does not see it.
Nothing here is trusted: the judge checks what is found. The filling comes from a
certificate and is in the key's own words, so no text of the candidate's is run.
-/

namespace Proofgate.Equality
open Lean Elab

/-- Tried in this order, each after `ext`. One that the imports lack fails. -/
def tactics : List String :=
  ["omega", "decide", "simp", "grind", "norm_num", "ring", "(field_simp; ring)", "tauto", "aesop"]

/-- The bound on each try, which makes the result the same on every machine. -/
def heartbeats : Nat := 20000

/-- A term with every constant that only the judge knows replaced by its value. -/
private partial def unfolded (problem : Problem) (env : KernelEnv) (e : Expr) : Expr :=
  e.replace fun
    | .const name _ =>
      if ((KernelEnv.of problem.env).at? name).isSome then none else
      match env.at? name with
      | some (.defnInfo val) | some (.thmInfo val) => some (unfolded problem env val.value)
      | _ => none
    | .mdata _ inner => some (unfolded problem env inner)
    | _ => none

/-- Declarations that hold `evidenceName hole`, or none. `env` has the filling and the key. -/
def search (engine : Engine) (start : Command.State) (problem : Problem) (env : KernelEnv) (hole : Name) :
    IO (Array Decl) := do
  let some (.defnInfo bridge) := env.at? hole | return #[]
  let text (e : Expr) := printed problem.env (unfolded problem env e) [`pp.all]
  let (filling, key) := (← text bridge.value, ← text (.const (under keyRoot hole) []))
  let oneLine (text : String) := "(" ++ text.replace "\n" " " ++ ")"
  for tactic in tactics do
    let progress ← Progress.run { state := { start with env := problem.env } } { elaborate := engine.elaborate } <|
      inputOf s!"set_option maxHeartbeats {heartbeats}\n\
        theorem proofgate_equal (p : _ → Prop) (h : p {oneLine key}) : p {oneLine filling} :=\n  \
        Eq.subst (motive := p) (by clear h p; (try ext) <;> (try dsimp only) <;> {tactic}) h"
    unless progress.failed do
      let decls := Decl.since (.of problem.env) (.of progress.state.env)
      let moved := prefixing (evidenceName hole) decls
      let rename (name : Name) := if lastPart name == "proofgate_equal" then evidenceName hole else moved name
      return decls.map (·.map rename (renameIn rename))
  return #[]

end Proofgate.Equality
