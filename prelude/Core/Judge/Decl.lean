import Spelling.Kernel
import Spelling.Map

/-! Declarations as the judge handles them, and the ways in which it refuses. -/

namespace Proofgate
open Lean

/-- Why a certificate is refused. -/
structure Refusal where
  /-- Reason codes; never empty. -/
  reasons : Array String
  /-- For people. It shows no term, which might show an answer; `explain` adds those that are safe. -/
  detail : String
  /-- The axioms used, if the audit got that far. -/
  axioms : Array Name := #[]
  /-- If a bridge failed: the problem's statement, and the one that was proved. -/
  statements : Option (Expr × Expr) := none
  /-- If a proof that a filling equals its key could overturn it: the hole, and an environment with both. -/
  unequal : Option (Name × KernelEnv) := none
  deriving Inhabited

/-- The namespace to which a `module`'s names move if hidden imports have them too. -/
def shadowRoot : Name := `_proofgate.problem

/-- A name as it is written, though it be private or have moved there. -/
def shown (name : Name) : Name :=
  let name := name.replacePrefix shadowRoot .anonymous
  (privateToUserName? name).getD name

/-- Whether a name is one that Lean gives to the function that it makes for a `match`. -/
def isMatcherName : Name → Bool
  | .str _ part => part.startsWith "match_" && ((part.splitOn "_").drop 1).all (·.all Char.isDigit)
  | _ => false

/-- Refuses for one reason. -/
def refuse [MonadExcept Refusal m] (reason detail : String) : m α :=
  throw { reasons := #[reason], detail : Refusal }

/-- What the kernel takes in one step. -/
structure Decl where
  /-- As the kernel takes it. -/
  kernel : Declaration
  /-- For an inductive block, how many recursors it has for nested types. -/
  nested : Nat := 0
  deriving Inhabited

namespace Decl

/-- The name, universes and type of anything but an inductive block. -/
def signature? (decl : Decl) : Option ConstantVal :=
  match decl.kernel with
  | .axiomDecl val | .thmDecl val | .defnDecl val | .opaqueDecl val => some val.toConstantVal
  | _ => none

/-- The name of the recursor for the nested type with this number, counting from 0. -/
private def nestedRecursor (first : Name) (number : Nat) : Name := .str first s!"rec_{number + 1}"

/-- The constants that it declares. -/
def names (decl : Decl) : List Name :=
  match decl.kernel, decl.signature? with
  | .inductDecl _ _ types@(first :: _) _, _ =>
    types.foldr (fun type rest => type.name :: .str type.name "rec" :: type.ctors.map (·.name) ++ rest)
      ((List.range decl.nested).map (nestedRecursor first.name))
  | _, some val => [val.name]
  | _, none => []

/-- The first of them, by which it is known. -/
def name (decl : Decl) : Name := decl.names.head!

/-- Its types and values. -/
def terms (decl : Decl) : List Expr :=
  match decl.kernel with
  | .axiomDecl val => [val.type]
  | .thmDecl val | .defnDecl val | .opaqueDecl val => [val.type, val.value]
  | .inductDecl _ _ types _ =>
    types.foldr (fun type rest => type.type :: type.ctors.map (·.type) ++ rest) []
  | _ => []

/-- The constants that it mentions, with repeats, its own among them if it is recursive. -/
def uses (decl : Decl) : Array Name := decl.terms.foldl (· ++ ·.getUsedConstants) #[]

/-- Whether the kernel checks it in full: it is neither unsafe nor partial. -/
def isSafe (decl : Decl) : Bool :=
  match decl.kernel with
  | .thmDecl _ => true
  | .axiomDecl val | .opaqueDecl val => !val.isUnsafe
  | .defnDecl val => (val.safety matches .safe)
  | .inductDecl _ _ _ isUnsafe => !isUnsafe
  | _ => false

/-- Rewrites the names that it declares and the terms that it holds. -/
def map (decl : Decl) (name : Name → Name) (term : Expr → Expr) : Decl :=
  let head (val : ConstantVal) := { val with name := name val.name, type := term val.type }
  { decl with kernel := match decl.kernel with
    | .axiomDecl val => .axiomDecl { val with toConstantVal := head val.toConstantVal }
    | .thmDecl val => .thmDecl { toConstantVal := head val.toConstantVal, value := term val.value }
    | .defnDecl val => .defnDecl {
        toConstantVal := head val.toConstantVal, value := term val.value
        hints := val.hints, safety := val.safety }
    | .opaqueDecl val => .opaqueDecl {
        toConstantVal := head val.toConstantVal, value := term val.value, isUnsafe := val.isUnsafe }
    | .inductDecl levels params types isUnsafe =>
      let types : List InductiveType := types.map fun type => {
        name := name type.name, type := term type.type
        ctors := type.ctors.map fun c => { name := name c.name, type := term c.type } }
      .inductDecl levels params types isUnsafe
    | other => other }

/-- An assumption of `val`. -/
def assuming (val : ConstantVal) : Decl := { kernel := .axiomDecl { toConstantVal := val, isUnsafe := false } }

/-- A definition of `val` that the kernel unfolds first. -/
def defining (val : ConstantVal) (value : Expr) : Decl :=
  { kernel := .defnDecl { toConstantVal := val, value, hints := .abbrev, safety := .safe } }

/-- A theorem of `val`. -/
def proving (val : ConstantVal) (value : Expr) : Decl := { kernel := .thmDecl { toConstantVal := val, value } }

/-- How many recursors for nested types a block has, given that it has `known`. -/
private partial def countNested (env : KernelEnv) (first : Name) (known : Nat) : Nat :=
  if env.at? (nestedRecursor first known) matches some (.recInfo _)
  then countNested env first (known + 1) else known

/-- The block that declared an inductive type. -/
private def block? (env : KernelEnv) (name : Name) : Option Decl := do
  let .inductInfo val ← env.at? name | none
  let types ← val.all.mapM fun name => do
    let .inductInfo val ← env.at? name | none
    let ctors ← val.ctors.mapM fun name => do
      let .ctorInfo ctor ← env.at? name | none
      return { name, type := ctor.type : Constructor }
    return { name, type := val.type, ctors : InductiveType }
  return {
    kernel := .inductDecl val.levelParams val.numParams types val.isUnsafe
    nested := countNested env val.all.head! 0 }

/--
The declaration that a constant came from. Constructors and recursors come from
their block: the kernel derives a recursor and its rules from nothing else.
-/
def of? (env : KernelEnv) : ConstantInfo → Option Decl
  | .axiomInfo val => some { kernel := .axiomDecl val }
  | .thmInfo val => some { kernel := .thmDecl val }
  | .defnInfo val => some { kernel := .defnDecl val }
  | .opaqueInfo val => some { kernel := .opaqueDecl val }
  | .inductInfo val => block? env val.name
  | .ctorInfo val => block? env val.induct
  | .recInfo val => block? env val.all.head!
  | .quotInfo _ => none

/-- Whether it is compiled code, which Lean kept among the constants before 4.22. -/
private def isCode (decl : Decl) : Bool :=
  !decl.isSafe && (decl.name matches .str _ "_cstage1" | .str _ "_cstage2")

/-- What `after` declares and `before` does not, each block once. -/
def since (before after : KernelEnv) : Array Decl :=
  after.added.filterMap fun info => do
    if (before.at? info.name).isSome then none
    let decl ← of? after info
    if decl.name == info.name && !decl.isCode then some decl else none

end Decl

/-- Adds a name to those `found`, with all that its `users` lead to. -/
private partial def withUsers (users : Map Name (List Name)) (found : NameSet) (name : Name) : NameSet :=
  if found.contains name then found else ((users.at? name).getD []).foldl (withUsers users) (found.insert name)

/-- The `roots`, and the names of all `decls` that rest on one. -/
def restingOn (decls : Array Decl) (roots : Array Name) : NameSet :=
  let users := decls.foldl (init := ({} : Map Name (List Name))) fun users decl =>
    decl.uses.foldl (fun users used => users.put used (decl.names ++ (users.at? used).getD [])) users
  roots.foldl (withUsers users) {}

/-- A way to have the kernel check a declaration within limits, and add it. -/
abbrev Checker := KernelEnv → Nat × Nat → Decl → IO (Option KernelEnv)

/-- The way that simply asks. -/
def askKernel : Checker := fun env limits decl => return env.check limits decl.kernel

/-- Declarations yet to be checked, under each name that they declare. -/
abbrev Table := Map Name Decl

/-- Adds a declaration, unless one of its names is taken. -/
def Table.add (table : Table) (decl : Decl) : Except Refusal Table :=
  decl.names.foldlM (init := table) fun table name =>
    if (table.at? name).isSome then refuse "kernel_recheck_failed" s!"{name} is declared twice"
    else return table.put name decl

/-- Renames constants and the structures of projections, and drops metadata. -/
partial def renameIn (rename : Name → Name) (e : Expr) : Expr :=
  e.replace fun
    | .const name levels => if rename name == name then none else some (.const (rename name) levels)
    | .proj name index e =>
      if rename name == name then none else some (.proj (rename name) index (renameIn rename e))
    | .mdata _ e => some (renameIn rename e)
    | _ => none

/-- A name with `root` before it. `++` would treat macro scopes apart. -/
def under (root name : Name) : Name := name.replacePrefix .anonymous root

/-- New names for some constants. As a function, it would be worked out again at every call. -/
abbrev Moves := Map Name Name

/-- Puts `root` before each name that one of `decls` declares. -/
def Moves.prefixing (root : Name) (decls : Array Decl) : Moves :=
  decls.foldl (fun moves decl => decl.names.foldl (fun moves name => moves.put name (under root name)) moves) {}

/-- A name after the moves. -/
def Moves.name (moves : Moves) (name : Name) : Name := (moves.at? name).getD name

/-- A declaration after the moves. -/
def Moves.decl (moves : Moves) (decl : Decl) : Decl := decl.map moves.name (renameIn moves.name)

end Proofgate
