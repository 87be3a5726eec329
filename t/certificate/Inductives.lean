import Core.Judge.Shapes

/-! Puts every inductive type of `import Lean` to the judge's guards, and prints those that fail. -/

open Lean Proofgate

/-- `decl` under new names, as the judge would meet it in a certificate. -/
def asNew (decl : Decl) : Decl := (Moves.prefixing `new #[decl]).decl decl

def main : IO Unit := do
  let env := KernelEnv.of (← importModules #[{ module := `Lean }] {})
  let mut count := 0
  for (name, info) in env.constants.map₁ do
    let .inductInfo _ := info | continue
    let some decl := Decl.of? env info | throw (.userError s!"{name} has no block")
    if decl.name != name || !decl.isSafe then continue
    count := count + 1
    if let some oddity := Shapes.oddity? (fun _ => true) env (asNew decl) then IO.println s!"{name}: {oddity}"
  IO.println s!"{count} blocks"
