import Core.Judge.Decl
import Fast.Spared

/-!
A kernel that remembers what it has accepted. The judge trusts this file.

The kernel's answer depends on the declaration, the limits, and the constants
that can be reached from the declaration. If all of those are as they were, it
is not asked again.
-/

namespace Proofgate.Fast
open Lean

/-- A declaration that the kernel has accepted. -/
private structure Accepted where
  /-- What it was given. -/
  decl : Decl
  /-- The bounds that it kept to. -/
  limits : Nat × Nat
  /-- The environment that it was checked in. -/
  before : KernelEnv
  /-- The constants that it mentions. -/
  uses : Thunk (Array Name)
  /-- The constants that the kernel made of it. -/
  made : Thunk (Array ConstantInfo)
  /-- The check's CPU time. -/
  micros : Nat

/-- What recent requests have had checked, by name. -/
private initialize young : IO.Ref (Std.HashMap Name Accepted) ← IO.mkRef {}

/-- The same for those before them. -/
private initialize old : IO.Ref (Std.HashMap Name Accepted) ← IO.mkRef {}

/-- How many declarations make a generation. -/
private def generationSize : Nat := 32

/-- Call between requests. What has not been asked for in two generations is forgotten. -/
def forgetOld : IO Unit := do
  if (← young.get).size ≥ generationSize then old.set (← young.swap {})

/-- Adds a constant with no check at all. -/
@[extern "lean_environment_add"] private opaque insert (env : KernelEnv) (info : ConstantInfo) : KernelEnv := env

/-- Fails unless all that `names` reach in `before`, short of the imports, is the very same in `env`. -/
private partial def unchanged (known : Decl → Option Accepted) (before env : KernelEnv) (names : Array Name) :
    StateT NameSet Option Unit := do
  for name in names do
    let some info := before.constants.map₂.find? name | continue
    if (← get).contains name then continue
    modify (·.insert name)
    guard <| (env.at? name).any (unsafe ptrEq info ·)
    let decl ← Decl.of? before info
    unchanged known before env (match known decl with | some was => was.uses.get | none => decl.uses)

/-- Whether the kernel would do in `env` just what it did then. -/
private def Accepted.holds (was : Accepted) (known : Decl → Option Accepted) (env : KernelEnv) (limits : Nat × Nat) : Bool :=
  was.limits == limits && (unsafe ptrEq was.before.constants.map₁ env.constants.map₁) &&
    (unchanged known was.before env was.uses.get {}).isSome &&
    was.made.get.all fun info => (env.at? info.name).isNone

/-- What a declaration has added. Only the kernel knows the recursors of an inductive block. -/
private def madeBy (decl : Decl) (before after : KernelEnv) : Array ConstantInfo :=
  match decl.signature? with
  | some val => (after.at? val.name).toArray
  | none => after.added.filter fun info => (before.at? info.name).isNone

/-- The check of this very declaration, if one is remembered and still holds. -/
private def recall? (env : KernelEnv) (limits : Nat × Nat) (decl : Decl) : IO (Option Accepted) := do
  let (young, old) := (← young.get, ← old.get)
  let known (decl : Decl) := (young[decl.name]? <|> old[decl.name]?).filter (·.decl.kernel == decl.kernel)
  return (known decl).filter (·.holds known env limits)

/-- The kernel, with its memory. -/
def recalling : Checker := fun env limits decl => do
  if let some was ← recall? env limits decl then
    spare was.micros
    young.modify (·.insert decl.name was)
    return some (was.made.get.foldl insert env)
  let (result, micros) ← timed (IO.lazyPure fun _ => env.check limits decl.kernel)
  let some after := result | return none
  young.modify (·.insert decl.name {
    decl, limits, micros, before := env, uses := .mk fun _ => decl.uses, made := .mk fun _ => madeBy decl env after })
  return after

end Proofgate.Fast
