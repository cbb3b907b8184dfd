package membership

import (
	"testing"
	"time"
)

// Members drop a dead one at different moments. One that acted on it meanwhile would undo what the others have done.
func TestThePeersAreInDoubtWhileOneIsOverdue(t *testing.T) {
	for silent, want := range map[time.Duration]bool{0: true, silence - heartbeat: false} {
		g := &Group{id: "self", listening: time.Now().Add(-time.Hour), members: map[string]member{"other": {heard: time.Now().Add(-silent)}}}
		g.rebalance(t.Context())
		if peers, complete := g.Peers(); len(peers) != 1 || complete != want {
			t.Errorf("after %s of silence there are %d peers, and complete is %t", silent, len(peers), complete)
		}
	}
}
