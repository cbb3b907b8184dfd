// Package consumer runs the aggregate core on NATS JetStream.
//
// A [Worker] decides reviews, and a [Reader] looks them up. Most programs need neither: they run
// `gavel serve` and talk to it through the package client. Use this one to put a worker in your own program.
//
// # What your program must do
//
// Connect with nats.MaxReconnects(-1). A worker waits through any outage, but cannot reopen a closed connection.
//
// Give every worker an engine that has every policy version that the log has ever used. Give all workers the same
// Pipelines, Retention and SigningKey, because any of them may get any partition.
//
// Call [NewWorker], and then [Worker.Run] once. To stop, end Run's context and wait for it to return before you
// close the connection. A worker that is killed loses nothing, but its partitions wait three seconds for a new owner.
//
// If Run returns aggregate.ErrUnsupported, exit. The log needs a newer program, and starting again will not help.
//
// # What a worker does for the core
//
// The log is split into partitions by pipeline, and the live workers share them. For each of its
// partitions, a worker carries out the duties of a driver of aggregate.Ledger:
//
//  1. It claims the checkpoint, which makes the previous owner's next commit fail, and applies the rulebook named there.
//  2. It reads the log in order from the checkpoint. Before it applies an entry, it restores the reviews and the batch
//     that the entry names to their state at that point in the log. Entries that share no state may be applied concurrently.
//  3. It publishes the outputs. Once they are stored it writes the changed reviews' records, and then the checkpoint.
//  4. It appends a tick when a review's timer is due. Only reading the tick back ends the wait.
//
// Two workers may briefly own one partition. That is safe, because all that a worker writes is a function
// of the log: a decision is created once, a review's record only grows, and a checkpoint moves by compare-and-set.
package consumer
