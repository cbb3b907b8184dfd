// Package aggregate is gavel's core: it folds log entries into reviews and says what to emit.
//
// It does no I/O and reads no clock. So the live worker, a replay and a decision from
// files all get the same answer from the same entries.
//
// # Writing a policy
//
// Implement [Policy] and pass it to gavel.Main or to [New]. A [Script] drives one review
// without a log, which is how to test it. Most users need nothing else from this package.
//
// # Writing a driver
//
// A driver is the program that owns the log and the clock, as package consumer does. The types that are
// only for drivers, such as [Ledger], [Input] and [Rulebook], say so in their comments.
//
// A driver keeps one [Ledger] for each ordered part of the log, and has these duties:
//
//  1. Give the ledger every entry, in log order, with the sequence and the time that the server stored:
//     parse it with [Read], which is safe to do in parallel, and pass the result to [Ledger.Apply].
//  2. Before Apply, restore each review in [Input.Keys] and the batch in Input.Batch, if they are no longer in
//     memory. The ledger treats a review that is not in memory as never opened.
//  3. Store the result's Outputs first. The same entries give the same outputs under the same ids,
//     so after a crash the driver must drop an output that is stored already.
//  4. Then store the [Review.Sequences] of each changed review, and the [Batch.State] of each changed
//     batch. Only after that may it record its position, along with [Ledger.RulebookSequence] and [Ledger.Usage].
//     In any other order, a crash could leave a review that counts as finished but has no decision.
//  5. Append a [Tick] to the log when a [Timer] is due, or as soon as its Unsent request is stored. The driver's
//     clock only says when to try. Whether the deadline has passed depends on the tick's stored time.
//  6. Stop when Apply or a restore returns an error. A bad event never causes an error: it gives a refusal in the
//     result. An error means that this program cannot reproduce the log's decisions.
//
// Before any entry, the driver gives the ledger each [Tombstone] of its part of the log, with [Ledger.Erase].
//
// After a restart, the driver applies the rulebook that was in force at its position, restores the usage and the
// unfinished batches, and goes on from there. A stored review may be ahead of that position. The driver
// then passes a [Restoration] only the inputs up to the position, and applies the rest again.
//
// A driver may apply inputs out of order, and concurrently, if they share no [Claim]. See [Ledger.Claims] and [Ledger.Fork].
//
// # Versions
//
// A [Rulebook] in the log names the version of the core's rules and of each policy that new reviews get.
// A review keeps the versions that it opened under, so a correction never changes a stored decision.
package aggregate
