import Core.Judge.Shapes

/-!
An `answer(…)` in a signature becomes a hole like any other: a definition of its
own, which takes as arguments some of the variables that are bound around it.
-/

namespace Proofgate.Inline
open Lean

/-- The identity function that the gate puts around the key, so that it can be found again. -/
def marker : Name := `proofgate_answer

/-- Stands in a filling for a variable that its hole does not take. -/
def stray : Name := `_proofgate.stray

/-- The types of the variables around a term, innermost first, with the value of each `let`. -/
abbrev Around := List (Expr × Option Expr)

/--
Makes a value and its type into functions of the variables that `takes` chooses,
given the number of each and whether it is used. Gives the arguments too.
-/
private def close (around : Around) (takes : Nat → Bool → Bool) (value type : Expr) : Expr × Expr × List Expr :=
  (around.zip (List.range around.length)).foldl (init := (value, type, [])) fun (value, type, args) ((domain, bound), i) =>
    if bound.isNone && takes i (value.hasLooseBVar 0 || type.hasLooseBVar 0) then
      (.lam `x domain value .default, .forallE `x domain type .default, .bvar i :: args)
    else
      let replacement := bound.getD (.const stray [])
      (value.instantiate1 replacement, type.instantiate1 replacement, args)

/--
Replaces each marked term in the type of `owner` by a new definition, which joins
the state. If it is a key, it takes only the variables that it uses; or `x` would
do as the answer to "what is `x`?". Metadata shows `fillings` where each hole ends.
-/
partial def lift (owner : ConstantVal) (isKey : Bool) (around : Around) (e : Expr) : StateM (Array Decl) Expr := do
  let below := lift owner isKey around
  match e with
  | .app f a =>
    let (.const name _, [type]) := Shapes.spine f | return .app (← below f) (← below a)
    if name != marker then return .app (← below f) (← below a)
    let hole := Name.str owner.name s!"answer_{(← get).size + 1}"
    let (value, type, args) := close around (fun _ used => used || !isKey) a type
    modify (·.push (.defining { owner with name := hole, type } value))
    return .mdata {} (args.foldl .app (.const hole (owner.levelParams.map .param)))
  | .lam name type body kind =>
    let type ← below type
    return .lam name type (← lift owner isKey ((type, none) :: around) body) kind
  | .forallE name type body kind =>
    let type ← below type
    return .forallE name type (← lift owner isKey ((type, none) :: around) body) kind
  | .letE name type value body flag =>
    let (type, value) := (← below type, ← below value)
    return .letE name type value (← lift owner isKey ((type, some value) :: around) body) flag
  | .proj name index e => return .proj name index (← below e)
  | .mdata _ e => below e
  | e => return e

/--
What a candidate's statement has where the problem's has one of `holes`, each as
that hole's definition. They are only guesses: the kernel checks them with the rest.
-/
partial def fillings (holes : Array ConstantVal) (around : Around) (ours theirs : Expr) : Array Decl :=
  let below := fillings holes around
  match ours, theirs with
  | .mdata _ applied, _ => Id.run do
    let (.const name _, args) := Shapes.spine applied | return #[]
    let (value, _) := close around (fun i _ => args.contains (.bvar i)) theirs (.sort .zero)
    return (holes.filter (·.name == name)).map (.defining · value)
  | .app f a, .app g b => below f g ++ below a b
  | .lam _ s a _, .lam _ t b _ | .forallE _ s a _, .forallE _ t b _ =>
    below s t ++ fillings holes ((s, none) :: around) a b
  | .letE _ s v a _, .letE _ t w b _ => below s t ++ below v w ++ fillings holes ((s, some v) :: around) a b
  | .proj _ _ a, .proj _ _ b => below a b
  | _, _ => #[]

end Proofgate.Inline
