import Core.Judge.Audit

/-! Puts a refusal into words, once the judge has made it. -/

namespace Proofgate
open Lean

/-- A certificate has no names for bound variables, so borrow those of the problem's statement. -/
private partial def borrowBinders (theirs ours : Expr) (fuel := 12) : Expr :=
  match fuel, theirs, ours with
  | _, _, .mdata _ inner => borrowBinders theirs inner fuel
  | _, .forallE _ domain body _, .forallE name domain' body' kind =>
    .forallE name (borrowBinders domain domain' (fuel - 1)) (borrowBinders body body' fuel) kind
  | fuel + 1, .lam _ domain body _, .lam name _ body' kind => .lam name domain (borrowBinders body body' fuel) kind
  | fuel + 1, .app f a, .app g b => .app (borrowBinders f g fuel) (borrowBinders a b fuel)
  | _, _, _ => theirs

/-- A term as Lean prints it, with these options on. -/
private def printed (env : Environment) (e : Expr) (options : List Name) : IO String :=
  let opts : Options := options.foldl (·.setBool · true) {}
  (MessageData.withContext { env, mctx := {}, lctx := {}, opts } (.ofExpr e)).toString

/-- What to say of a refusal. A statement with a key is never shown. -/
def explain (problem : Problem) (case : Case) (refusal : Refusal) : IO String := do
  let some (ours, theirs) := refusal.statements | return refusal.detail
  if problem.hasKey then return refusal.detail
  let original (name : Name) := name.replacePrefix (.str `_proofgate.candidate case.nonce) .anonymous
  let theirs := borrowBinders (renameIn original theirs) ours
  for options in [[], [`pp.explicit, `pp.universes]] do
    let (wanted, found) := (← printed problem.env ours options, ← printed problem.env theirs options)
    if wanted != found then return s!"{refusal.detail}\nproblem: {wanted}\nproved:  {found}"
  return s!"{refusal.detail}\nboth read: {← printed problem.env ours []}\n\
    but a name in it means something that the candidate declared"

end Proofgate
