package panel

// CountsVotes implements aggregate.VoteCounter: findings shape the report, but only votes decide.
func (rules) CountsVotes() {}
