import Core.Judge.Decl

/-!
Guards for a kernel with known bugs. Each published proof of `False` needs an
inductive type or a universe level of an odd shape. Where the toolchain lacks
the fix, the judge refuses that shape before the kernel sees it. Fixes go by
the numbers of their pull requests, as in `conf/advisories`.
-/

namespace Proofgate.Shapes
open Lean

/-- Whether the toolchain lacks a fix. -/
abbrev Lacks := Nat → Bool

/-- The most nodes that a level may have as a tree. Those of Lean's own library have 64. -/
def maxLevelSize : Nat := 4096

/--
The head and arguments of `e` applied to `args`, once definitions, functions
and projections of constructors are reduced. It never reduces a recursor: that
asks the kernel what is equal, and the bugs lie in answers that can differ.
-/
partial def unfold (env : KernelEnv) (e : Expr) (args : List Expr := []) (fuel := 10000) : Expr × List Expr :=
  if fuel == 0 then (e, args) else
  match e, args with
  | .app f a, _ => unfold env f (a :: args) fuel
  | .mdata _ inner, _ => unfold env inner args fuel
  | .lam _ _ body _, a :: rest => unfold env (body.instantiate1 a) rest (fuel - 1)
  | .letE _ _ value body _, _ => unfold env (body.instantiate1 value) args (fuel - 1)
  | .const name _, _ =>
    match env.at? name with
    | some (.defnInfo val) => unfold env val.value args (fuel - 1)
    | _ => (e, args)
  | .proj _ index value, _ =>
    let field? : Option Expr := do
      let (.const name _, fields) := unfold env value [] (fuel / 2) | none
      let .ctorInfo val ← env.at? name | none
      fields[val.numParams + index]?
    match field? with
    | some field => unfold env field args (fuel - 1)
    | none => (e, args)
  | _, _ => (e, args)

/-- The head of what a function type finally gives. -/
partial def resultHead (env : KernelEnv) (type : Expr) : Expr :=
  match (unfold env type).1 with
  | .forallE _ _ body _ => resultHead env body
  | head => head

/-- Whether the types that are `new` occur in `e` only under binders and inductive types. -/
partial def occursPlainly (env : KernelEnv) (new : List Name) (e : Expr) : Bool :=
  let absent (e : Expr) := !e.getUsedConstants.any new.contains
  absent e || match unfold env e with
    | (.forallE _ domain body _, []) | (.lam _ domain body _, []) =>
      occursPlainly env new domain && occursPlainly env new body
    | (head@(.const name _), args) =>
      if new.contains name || env.at? name matches some (.inductInfo _) | some (.ctorInfo _)
      then args.all (occursPlainly env new) else (head :: args).all absent
    | (head, args) => (head :: args).all absent

/-- Whether each of the `new` types in `e`, under `depth` binders, has the block's own parameters. -/
partial def hasOwnParameters (new : List Name) (levels : List Level) (params depth : Nat)
    (args : List Expr) (e : Expr) : Bool :=
  let check := hasOwnParameters new levels params
  match e with
  | .const name used => !new.contains name ||
    used == levels && args.take params == (List.range params).map fun i => Expr.bvar (depth - 1 - i)
  | .app f a => check depth (a :: args) f && check depth [] a
  | .lam _ domain body _ | .forallE _ domain body _ => check depth [] domain && check (depth + 1) [] body
  | .letE _ type value body _ => check depth [] type && check depth [] value && check (depth + 1) [] body
  | .proj _ _ inner | .mdata _ inner => check depth [] inner
  | _ => true

/-- Whether the kernel finds each constructor's type well formed, given the types as axioms. -/
def areWellTyped (env : KernelEnv) (levelParams : List Name) (types : List InductiveType) : Bool :=
  let assume (env : KernelEnv) (name : Name) (type : Expr) :=
    env.check (0, 0) (Decl.assuming { name, levelParams, type }).kernel
  match types.foldlM (fun env type => assume env type.name type.type) env with
  | some env => types.all (·.ctors.all fun c => (assume env c.name c.type).isSome)
  | none => false

/-- What is odd about a declaration, if the kernel that holds `env` cannot be trusted with it. -/
def oddity? (lacks : Lacks) (env : KernelEnv) (decl : Decl) : Option String := do
  let .inductDecl levels params types _ := decl.kernel | none
  let new := types.map (·.name)
  let constructorsAll (test : Expr → Bool) := types.all (·.ctors.all (test ·.type))
  if (lacks 14807 || lacks 14843) && !types.all (fun type => resultHead env type.type matches .sort _) then
    return "its type does not plainly end in a sort"
  if lacks 14806 && !constructorsAll (occursPlainly env new) then
    return "it occurs in a field under something other than binders and inductive types"
  if lacks 14582 && !constructorsAll (hasOwnParameters new (levels.map .param) params 0 []) then
    return "it occurs in a field with parameters other than its own"
  if lacks 14577 && !areWellTyped env levels types then
    return "a constructor's type is ill-typed"
  none

/-- Refuses `what`, which has an odd shape. -/
def refuseShape [MonadExcept Refusal m] (what oddity : String) : m α :=
  refuse "kernel_bug_shape" s!"{what} is refused because {oddity}; \
    the kernel of this Lean has a known bug with such shapes"

end Proofgate.Shapes
