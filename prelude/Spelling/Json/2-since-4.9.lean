import Lean

/-!
Reading JSON, when Lean took each half of a surrogate pair for a NUL. Python
writes such a pair for `𝕜`, and for `𝓝`.
-/

namespace Proofgate
open Lean

/-- The ten bits of the escape that begins `text`, if it is among the surrogates from `first`. -/
private def half? (first : Nat) : List Char → Option Nat
  | '\\' :: 'u' :: rest => do
    let digit? (c : Char) := "0123456789abcdef".toList.toArray.findIdx? (· == c.toLower)
    let unit ← (rest.take 4).foldlM (fun n c => (digit? c).map (16 * n + ·)) 0
    if first ≤ unit && unit < first + 0x400 then some (unit - first) else none
  | _ => none

/-- Appends text to `out`, with each escaped pair replaced by its character. -/
private partial def joinPairs (out : String) : List Char → String
  | [] => out
  | '\\' :: c :: rest =>
    match half? 0xd800 ('\\' :: c :: rest), half? 0xdc00 (rest.drop 4) with
    | some high, some low => joinPairs (out.push (Char.ofNat (0x10000 + high * 0x400 + low))) (rest.drop 10)
    | _, _ => joinPairs ((out.push '\\').push c) rest
  | c :: rest => joinPairs (out.push c) rest

/-- Parses JSON. A certificate is large, and has no escape. -/
def parseJson (text : String) : Except String Json :=
  Json.parse (if text.all (· != '\\') then text else joinPairs "" text.toList)

end Proofgate
