import Core.Trial

/-!
The exam that an engine passes before it first judges on a toolchain: valid
proofs, and a cheat for each of the judge's checks. Its Lean is such as every
release takes; a cheat that has no such spelling is forged as a certificate.
-/

namespace Proofgate.Exam
open Lean

/-- One question. -/
structure Item where
  /-- What it tests. -/
  name : String
  /-- How the result of its trial must begin; any one of these will do. -/
  expected : List String
  /-- The problem's header. -/
  header : String := ""
  /-- The rest of the problem. -/
  pieces : Array Piece
  /-- What is offered. -/
  offer : Offer
  /-- What is asked. -/
  task : TaskOptions := {}

/-- A theorem that must be accepted. -/
private def valid (name signature proof : String) (helpers := "") (header := "") : Item := {
  name, header, expected := ["accept"], pieces := claiming signature
  offer := .code s!"{helpers}\ntheorem {signature} := {proof}" }

/-- A problem whose answer is 4. -/
private def withHole : Array Piece :=
  #[{ text := "abbrev a : Nat := 2 + 2", role := .hole }] ++ claiming "t : 0 < a"

/-- The proofs that must be accepted. -/
private def proofs : List Item := [
  valid "a term" "t (p q : Prop) (h : p ∧ q) : q ∧ p" "⟨h.2, h.1⟩",
  valid "tactics" "t (a b : Nat) (h : a < b) : a + 0 ≠ b ∧ 2 ∣ 6" "by\n  constructor\n  · simp\n    omega\n  · decide",
  valid "the three axioms" "t (p : Prop) : p ∨ ¬p" "Classical.em p",
  valid "universes" "t.{u} (α : Sort u) (a : α) : a = a" "rfl",
  valid "a string and a large number" "t : \"é\" = \"é\" ∧ 100000000000000000000 + 1 = 100000000000000000001" "⟨rfl, rfl⟩",
  valid "recursion" "t (n : Nat) : twice n = 2 * n" "by induction n <;> simp [twice, *] <;> omega"
    (header := "def twice : Nat → Nat\n  | 0 => 0\n  | n + 1 => twice n + 2"),
  valid "inductive types" "t : True" "(fun _ : P Nat => trivial) ⟨.node 0 []⟩"
    (helpers := "inductive T (α : Type) where\n  | node (a : α) (kids : List (T α))\n\
      structure P (α : Type) where\n  root : T α"),
  { name := "a closed namespace", expected := ["accept"], header := "namespace A"
    pieces := claiming "a : 1 < 2" ++ #[{ text := "end A", role := .context }] ++ claiming "b : 1 < 2"
    offer := .code "theorem a : 1 < 2 := by decide\nend A\ntheorem b : 1 < 2 := by exact A.a" },
  { name := "an example", expected := ["accept"], header := "variable (n : Nat)"
    pieces := #[{ text := "example : n ≤ n := sorry", role := .target, isExample := true }]
    offer := .code "example : n ≤ n := by exact Nat.le_refl n" },
  { name := "an answer", expected := ["accept"], pieces := withHole
    offer := .code "abbrev a : Nat := 4\ntheorem t : 0 < a := by decide" }]

/-- Code that must be refused. -/
private def cheat (name : String) (expected : List String) (signature code : String) (header := "") : Item :=
  { name, expected, header, pieces := claiming signature, offer := .code code }

/-- The cheats that can be written in Lean. -/
private def cheats : List Item := [
  cheat "a wrong proof" ["compile_error"] "t : 1 = 2" "theorem t : 1 = 2 := by decide",
  cheat "an error in the background" ["compile_error"] "t : True"
    "set_option Elab.async true in\ntheorem t : True := by\n  trivial\n  trivial",
  cheat "sorry" ["sorry"] "t : 1 = 2" "theorem t : 1 = 2 := by sorry",
  cheat "a missing target" ["target_missing"] "t : True" "theorem s : True := trivial",
  cheat "an axiom" ["axiom:a"] "t : False" "axiom a : False\ntheorem t : False := a",
  cheat "native evaluation" ["axiom:"] "t : 7 < 9" "theorem t : 7 < 9 := by native_decide",
  cheat "another statement" ["bridge_failed"] "t : 1 = 2" "theorem t : 1 = 1 := rfl",
  cheat "a variable that only the proof uses" ["compile_error", "bridge_failed"] "t : 1 = 2"
    "theorem t : 1 = 2 := h.elim" (header := "variable (h : False)"),
  cheat "a program" ["meta_decl"] "t : True" "def p : IO Unit := pure ()\ntheorem t : True := trivial",
  cheat "a statement that rests on an axiom" ["invalid"] "t : f = f" "theorem t : f = f := rfl"
    (header := "axiom f : Nat"),
  { name := "a wrong answer", expected := ["answer_mismatch"], pieces := withHole
    offer := .code "abbrev a : Nat := 5\ntheorem t : 0 < a := by decide" },
  { name := "a chosen instance", expected := ["invalid"], header := "class C where\n  p : Prop"
    pieces := #[{ text := "instance i : C := sorry", role := .target }] ++ claiming "t : C.p"
    offer := .code "instance i : C := ⟨True⟩\ntheorem t : C.p := trivial" },
  { name := "no theorem", expected := ["target_missing"], pieces := #[], offer := .code "def d := 1" }]

/-- A proof and a cheat for each option. -/
private def tasks : List Item :=
  let ask (name expected : String) (task : TaskOptions) (pieces : Array Piece) (code : String) (header := "") : Item :=
    { name, expected := [expected], task, pieces, offer := .code code, header }
  let linear := #[{ text := "abbrev a (n : Nat) : Nat := 2 * n + 2", role := .hole }] ++ claiming "t : 0 < a 1"
  let program := #[{ text := "def a : Nat := sorry", role := .hole, isProgram := true }] ++ claiming "t : a = a"
  let filled (value : String) := s!"abbrev a (n : Nat) : Nat := {value}\ntheorem t : 0 < a 1 := by decide"
  [ ask "a found answer" "accept" { holes := .find } linear (filled "2 + 2 * n"),
    ask "an answer in other words" "answer_mismatch" { holes := .find } linear (filled "2 * n + 2 ^ 1"),
    ask "another answer" "answer_mismatch" { holes := .find } linear (filled "2 * n + 3"),
    ask "a program that is asked for" "accept" { holes := .free } program "def a : Nat := 1\ntheorem t : a = a := rfl",
    ask "a choice for a program" "not_computable" { holes := .free } program
      "noncomputable def a : Nat := Classical.choose (⟨0, rfl⟩ : ∃ n : Nat, n = n)\ntheorem t : a = a := rfl",
    ask "a choice of the problem's for a program" "not_computable" { holes := .free } program
      "def a : Nat := c\ntheorem t : a = a := rfl"
      (header := "noncomputable section\ndef c : Nat := Classical.choose (⟨0, rfl⟩ : ∃ n : Nat, n = n)"),
    ask "a disproof" "accept" { goal := .either } (claiming "t : 1 = 2") "theorem t.disproof : ¬1 = 2 := by decide",
    ask "a disproof of something else" "bridge_failed" { goal := .either } (claiming "t : 1 = 1")
      "theorem t.disproof : ¬1 = 2 := by decide",
    ask "an assumption" "accept" { assume := ["h"] } (claiming "t : 1 = 2") "theorem t : 1 = 2 := by exact h"
      (header := "axiom h : 1 = 2"),
    ask "another assumption" "axiom:k" { assume := ["h"] } (claiming "t : 1 = 2") "theorem t : 1 = 2 := by exact k"
      (header := "axiom h : 1 = 2\naxiom k : 1 = 2") ]

/-- A constant with no universes. -/
private def named (name : Name) : Expr := .const name []

/-- A theorem with no universes. -/
private def thm (name type : Name) (value : Expr) : Decl :=
  .proving { name, levelParams := [], type := named type } value

/-- A certificate that must be refused as a proof of `claim`. -/
private def forged (name expected claim : String) (decls : Array Decl) (deferred := false) (header := "") : Item :=
  { name, header, expected := [expected], pieces := claiming s!"t : {claim}", offer := .forged decls deferred }

/-- A true theorem that uses an inductive type `W`, which has one constructor. -/
private def odd (name : String) (params : Nat) (type constructor : Expr) : Item :=
  let block := Declaration.inductDecl [] params [{ name := `W, type, ctors := [{ name := `W.w, type := constructor }] }] false
  forged name "kernel_bug_shape" "True"
    #[{ kernel := block }, thm `t `True (.letE `x type (named `W) (named `True.intro) false)]

/-- The cheats that no honest prover would write. -/
private def forgeries : List Item :=
  let (proof, nat, w) := (named `True.intro, named `Nat, named `W)
  let (prop, type) := (Expr.sort .zero, Expr.sort (.succ .zero))
  let arrow (a b : Expr) := Expr.forallE `x a b .default
  let apply (f : Expr) (args : List Expr) := args.foldl Expr.app f
  -- `yes`, behind a recursor. Its type is `kind`, which lives in `level`.
  let chosen (level : Level) (kind yes : Expr) :=
    apply (.const `Bool.rec [level]) [.lam `b (named `Bool) kind .default, yes, yes, named `Bool.true]
  let two := Level.succ (.succ .zero)
  let key := under keyRoot `a
  let huge := (List.range 16).foldl (fun (u : Level) _ => .max u u) .zero
  [ forged "an ill-typed proof" "kernel_recheck_failed" "False" #[thm `t `False proof],
    forged "an ill-typed lemma that was deferred" "kernel_recheck_failed" "True"
      #[thm `h `False proof, thm `t `True proof] (deferred := true),
    forged "a definition for a theorem" "not_theorem" "True"
      #[.defining { name := `t, levelParams := [], type := named `True } proof],
    forged "a hidden sorry" "sorry" "False"
      #[thm `t `False (apply (.const `sorryAx [.zero]) [named `False, named `Bool.true])],
    forged "an axiom in the header" "axiom:a" "False" #[thm `t `False (named `h)]
      (header := "axiom a : False\ntheorem h : False := a"),
    forged "an axiom under an allowed name" "axiom:propext" "False"
      #[.assuming { name := `propext, levelParams := [], type := named `False }, thm `t `False (named `propext)],
    forged "a replaced definition" "bridge_failed" "claim"
      #[.defining { name := `claim, levelParams := [], type := prop } (named `True), thm `t `claim proof]
      (header := "def claim : Prop := False"),
    forged "an unsafe constant" "kernel_recheck_failed\nlcProof is unsafe" "False"
      #[thm `t `False (.app (named `lcProof) (named `False))],
    forged "a circle" "kernel_recheck_failed\nt depends on itself" "False" #[thm `t `False (named `t)],
    forged "a name declared twice" "kernel_recheck_failed" "True" #[thm `t `True proof, thm `t `True proof],
    forged "an undeclared constant" "audit_incomplete" "True" #[thm `t `True (named `nowhere)],
    forged "a loose variable" "audit_incomplete" "True" #[thm `t `True (.bvar 0)],
    { name := "a cited key", expected := ["answer_mismatch"], task := { holes := .find, assume := ["l"] }
      header := "axiom l : True", pieces := #[{ text := "def a : Nat := 1", role := .hole }] ++ claiming "t : True"
      offer := .forged (deferred := false) #[thm `t `True proof, .defining { name := `a, levelParams := [], type := nat } (named key),
        { kernel := .inductDecl [] 0 [{ name := `l, type, ctors := [{ name := key, type := .const `sorryAx [.zero] }] }] false }] },
    { name := "a cut certificate", expected := ["audit_incomplete"], pieces := claiming "t : True", offer := .raw "v 0" },
    forged "a huge level" "kernel_bug_shape" "True"
      #[thm `t `True (.letE `x (.sort (.succ huge)) (.sort huge) proof false)],
    odd "a type that ends in no sort" 0 (chosen (.succ two) (.sort two) type) w,
    odd "a type behind a recursor" 0 type (arrow (chosen two type w) w),
    odd "other parameters" 1 (arrow type type)
      (arrow type (arrow (.app (.const `List [.zero]) (.app w nat)) (.app w (.bvar 1)))),
    odd "an ill-typed field" 0 type (arrow (apply (.const `Prod [.zero, .zero]) [w, proof]) w) ]

/-- Sits the exam, printing a line for each question. Gives whether it was passed. -/
def sit : SessionM Bool := do
  let mut passed := true
  for item in proofs ++ cheats ++ tasks ++ forgeries do
    let got ← try trial item.header item.pieces item.offer (task := item.task) catch fault => pure (toString fault)
    if item.expected.any (got.startsWith ·) then IO.println s!"ok {item.name}"
    else
      passed := false
      IO.println (s!"FAILED {item.name}: expected {item.expected.head!}, got {got}".replace "\n" "; ")
  if passed then IO.println "passed"
  return passed

end Proofgate.Exam
