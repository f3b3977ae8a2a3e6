// Package cardstore keeps cards, runs, blobs and small records in an S3
// bucket. It is not for use outside reprobox; the package card is.
//
// Every method is safe for concurrent use, also by other processes on the same
// bucket. A write that returns nil is durable. An outage or a full disk is an
// [*UnavailableError].
//
// # Layout
//
// This is layout 1. A store with a higher number is refused.
//
//	layout.json             {"layout": 1}
//	cards/ID                a card file, as it was uploaded
//	summaries/ID            its name, URL, bug, lineage and counts; a card exists when this does
//	lineages/LINEAGE/ID     empty; lists a lineage's revisions
//	catalog.json            copies of the summaries, for listings; it may be stale or lost
//	pending/RUN             a run that is queued or running
//	runs/RUN                a run's result, written once; it outranks pending/RUN
//	run-index/LINEAGE/MICROSECONDS.CARD.RUN
//	                        empty; orders runs. One without a card is under no.lineage
//	blobs/AB/SHA256         a frame, snapshot or download; AB begins its hash
//	records/KIND/KEY.json   a small record, such as a link or a token
//	sweeping/...            empty; marks an object that is being deleted
//
// In KEY, each byte but a-z, 0-9 and "-" is written as "_" and two hex digits,
// and a "/" follows each 200 characters.
//
// # Order of writes
//
// Each write is one atomic PUT, and content is written before whatever says that
// it exists. A crash can leave content that nothing names, or an index entry that
// leads nowhere. Readers skip both.
//
//   - Adding a card verifies the file, then writes cards/, lineages/ and summaries/.
//   - Deleting a card removes summaries/ first.
//   - Accepting a run writes run-index/, then pending/.
//   - Ending a run writes its blobs, creates runs/ if that is absent, then removes
//     pending/. Of two workers, one wins.
//
// A read of a card or a blob is checked against its hash, and fails before the last
// byte if it does not fit. Uploading a card again mends a damaged copy.
//
// # Collecting
//
// The collector removes runs, then blobs that nothing names and that are an hour old,
// then card files whose upload was never acknowledged. It removes no blob while a run
// is unreadable. It marks an object in sweeping/, looks at its age again, deletes it and
// lifts the mark. A writer waits for any mark to go, and writes again if its object is
// gone. So neither needs a lock. Ages come from the S3 server's clock, which must be
// within minutes of ours.
//
// # Other S3 services
//
// Each start writes layout.json again with If-None-Match: *, and refuses a server that
// accepts that. A write to a busy key (429 from Cloudflare R2, 409 from Amazon S3) is
// tried six times. Keys come from the first of: the settings, AWS_ACCESS_KEY_ID,
// MINIO_ROOT_USER, AWS_PROFILE in AWS's shared files, a web identity, and a container's
// or an instance's role. AWS_EC2_METADATA_DISABLED, AWS_EC2_METADATA_SERVICE_ENDPOINT
// and AWS_ENDPOINT_URL_STS work as in AWS's tools.
package cardstore
