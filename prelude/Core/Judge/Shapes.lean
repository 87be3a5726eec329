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

/-- The head and arguments of `e` applied to `args`. -/
partial def spine (e : Expr) (args : List Expr := []) : Expr × List Expr :=
  match e with
  | .app f a => spine f (a :: args)
  | .mdata _ inner => spine inner args
  | _ => (e, args)

/--
The head and arguments of `e` applied to `args`, once definitions, functions
and projections of constructors are reduced. It never reduces a recursor: that
asks the kernel what is equal, and the bugs lie in answers that can differ.
-/
partial def unfold (env : KernelEnv) (e : Expr) (args : List Expr := []) (fuel := 10000) : Expr × List Expr :=
  let (e, args) := spine e args
  if fuel == 0 then (e, args) else
  match e, args with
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

/-- The types of the constructors in an inductive type's block, at the parameters `params`. -/
def constructorsAt (env : KernelEnv) (val : InductiveVal) (params : List Expr) : List Expr :=
  let specialise (type : Expr) := params.foldl (init := type) fun type param =>
    match type with | .forallE _ _ body _ => body.instantiate1 param | other => other
  match Decl.of? env (.inductInfo val) with
  | some { kernel := .inductDecl _ _ types _, .. } =>
    types.foldr (fun type rest => type.ctors.map (specialise ·.type) ++ rest) []
  | _ => []

/--
Whether the types that are `new` occur in `e` only under binders and inductive
types: as it is written, as it unfolds, and in the constructors of each type that
they are nested in, which the kernel copies. `nests` are those that it is inside.
-/
partial def occursPlainly (env : KernelEnv) (new : List Name) (nests : List (List Name × List Expr))
    (e : Expr) : Bool :=
  let plain := occursPlainly env new nests
  let plainBody (body : Expr) := plain (body.instantiate1 (.const `_proofgate.bound []))
  if !e.getUsedConstants.any new.contains then true else
  let (written, args) := spine e
  let unfoldsPlainly (_ : Unit) :=
    let (head, rest) := unfold env e
    (head, rest) != (written, args) && plain (rest.foldl .app head)
  args.all plain && match written with
    | .forallE _ domain body _ => plain domain && plainBody body
    | .lam _ domain body _ => plain domain && plainBody body && (args.length == 0 || unfoldsPlainly ())
    | .letE _ type value body _ => plain type && plain value && plainBody body && unfoldsPlainly ()
    | .proj _ _ value => plain value && unfoldsPlainly ()
    | .const name _ =>
      new.contains name || match env.at? name with
        | some (.ctorInfo _) => true
        | some (.inductInfo val) =>
          let nest := (val.all, args.take val.numParams)
          nests.contains nest ||
            nests.length < 64 && (constructorsAt env val nest.2).all (occursPlainly env new (nest :: nests))
        | _ => unfoldsPlainly ()
    | _ => false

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
  -- This comes first for the other guards' sake too: an ill-typed term could unfold for ever.
  if [14577, 14582, 14806, 14807, 14843].any lacks && !areWellTyped env levels types then
    return "it or a constructor is ill-typed"
  if (lacks 14807 || lacks 14843) && !types.all (fun type => resultHead env type.type matches .sort _) then
    return "its type does not plainly end in a sort"
  if lacks 14806 && !constructorsAll (occursPlainly env new []) then
    return "it occurs in a field under something other than binders and inductive types"
  if lacks 14582 && !constructorsAll (hasOwnParameters new (levels.map .param) params 0 []) then
    return "it occurs in a field with parameters other than its own"
  none

/-- Refuses `what`, which has an odd shape. -/
def refuseShape [MonadExcept Refusal m] (what oddity : String) : m α :=
  refuse "kernel_bug_shape" s!"{what} is refused because {oddity}; \
    the kernel of this Lean has a known bug with such shapes"

end Proofgate.Shapes
