import Core.Engine
import Core.Judge.Audit

/-!
Looks for a proof that a filling equals its key, where the kernel does not see it.
It runs in the judge's process, and the judge checks what it finds. The filling comes
from a certificate, and must stay a term: printed and read again, its names could be code.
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
    | .const name levels =>
      if ((KernelEnv.of problem.env).at? name).isSome then none else
      match env.at? name with
      | some (.defnInfo val) | some (.thmInfo val) =>
        some (unfolded problem env (val.value.instantiateLevelParams val.levelParams levels))
      | _ => none
    | .mdata _ inner => some (unfolded problem env inner)
    | _ => none

/-- An environment in which `proofgate_claim` is that proposition, if it makes sense there. -/
private def withClaim (env : Environment) (levelParams : List Name) (claim : Expr) : IO (Option Environment) := do
  let context : ContextInfo := { env, fileMap := FileMap.ofString "", ngen := {} }
  let decl := Decl.defining { name := `proofgate_claim, levelParams, type := .sort .zero } claim
  try context.runMetaM {} (do addDecl decl.kernel; return some (← getEnv)) catch _ => return none

/-- Declarations that hold `evidenceName hole`, or none. `env` has the filling and the key. -/
def search (engine : Engine) (start : Command.State) (problem : Problem) (env : KernelEnv) (hole : Name) :
    IO (Array Decl) := do
  let some (.defnInfo bridge) := env.at? hole | return #[]
  let key := Expr.const (under keyRoot hole) (bridge.levelParams.map .param)
  let some stated ← withClaim problem.env bridge.levelParams
      (unfolded problem env (sameValue bridge.toConstantVal key bridge.value))
    | return #[]
  let universes := if bridge.levelParams matches [] then "" else
    ".{" ++ ", ".intercalate ((List.range bridge.levelParams.length).map (s!"proofgate_u{·}")) ++ "}"
  for tactic in tactics do
    let progress ← Progress.run { state := { start with env := stated } } { elaborate := engine.elaborate } <|
      inputOf s!"set_option maxHeartbeats {heartbeats}\n\
        theorem proofgate_equal{universes} : proofgate_claim{universes} := fun p h =>\n  \
        Eq.subst (motive := p) (by clear h p; (try ext) <;> (try dsimp only) <;> {tactic}) h"
    unless progress.failed do
      let decls := Decl.since (.of problem.env) (.of progress.state.env)
      let moves := Moves.prefixing (evidenceName hole) decls
      let rename (name : Name) := if lastPart name == "proofgate_equal" then evidenceName hole else moves.name name
      return decls.map (·.map rename (renameIn rename))
  return #[]

end Proofgate.Equality
