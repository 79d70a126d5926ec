"""The methods paragraphs: what a run did, in whole sentences that can go into a preregistration."""
