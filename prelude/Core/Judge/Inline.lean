import Core.Judge.Shapes

/-!
An `answer(…)` in a signature becomes a hole like any other: a definition of its
own, which takes the variables that are bound around it.
-/

namespace Proofgate.Inline
open Lean

/-- The identity function that the gate puts around the key, so that it can be found again. -/
def marker : Name := `proofgate_answer

/-- `body` as a function of the variables around it, whose types come innermost first. -/
private def close (types : List Expr) (body : Expr) : Expr := types.foldl (fun body type => .lam `x type body .default) body

/-- Replaces each marked term in the type of `owner` by a new definition, which joins the state. -/
partial def lift (owner : ConstantVal) (around : List Expr) : Expr → StateM (Array Decl) Expr
  | .app f a => do
    let (.const name _, [type]) := Shapes.spine f | return .app (← lift owner around f) (← lift owner around a)
    if name != marker then return .app (← lift owner around f) (← lift owner around a)
    let hole := Name.str owner.name s!"answer_{(← get).size + 1}"
    let type := around.foldl (fun body type => .forallE `x type body .default) type
    modify (·.push (.defining { owner with name := hole, type } (close around a)))
    return (List.range around.length).foldr (fun i f => .app f (.bvar i)) (.const hole (owner.levelParams.map .param))
  | .lam name type body kind => do
    let type ← lift owner around type
    return .lam name type (← lift owner (type :: around) body) kind
  | .forallE name type body kind => do
    let type ← lift owner around type
    return .forallE name type (← lift owner (type :: around) body) kind
  | .letE name type value body flag => do
    let type ← lift owner around type
    return .letE name type (← lift owner around value) (← lift owner (type :: around) body) flag
  | .proj name index e => return .proj name index (← lift owner around e)
  | .mdata _ e => lift owner around e
  | e => return e

/--
What a candidate's statement has where the problem's has one of `holes`, each as
that hole's definition. They are only guesses: the kernel checks them with the rest.
-/
partial def fillings (holes : Array ConstantVal) (around : List Expr) (ours theirs : Expr) : Array Decl :=
  let hole? := match Shapes.spine ours with
    | (.const name _, args) => holes.find? (·.name == name && args.length == around.length)
    | _ => none
  let below := fillings holes around
  match hole?, ours, theirs with
  | some hole, _, _ => #[.defining hole (close around theirs)]
  | _, .app f a, .app g b => below f g ++ below a b
  | _, .lam _ s a _, .lam _ t b _ | _, .forallE _ s a _, .forallE _ t b _ => below s t ++ fillings holes (s :: around) a b
  | _, .letE _ s v a _, .letE _ t w b _ => below s t ++ below v w ++ fillings holes (s :: around) a b
  | _, .proj _ _ a, .proj _ _ b => below a b
  | _, _, _ => #[]

end Proofgate.Inline
