package outbox

import "smsd/internal/sms"

// shelfSize is how many finished messages share a shelf of sms_log's indexes.
const shelfSize = 1 << 12

// openShelf is where messages go as they finish. Those before it gain nothing more.
func (tx *Tx) openShelf() int64 { return tx.loggedEver / shelfSize }

// entry leads from a provider's id to a message.
type entry struct {
	providerID string
	key        sms.Key
}

func entryFields(e *entry) []any { return []any{&e.providerID, &e.key.ID, &e.key.Nonce} }

// shelve notes that the open shelf has gained something, and puts on it the ids that sms_log's own index will not hold.
func (tx *Tx) shelve(extra []entry) {
	shelf := tx.openShelf()
	insert := bulk[entry]{into: "INSERT IGNORE INTO sms_part", fields: []field[entry]{
		number("shelf", func(entry) int64 { return shelf }),
		text("provider_id", func(e entry) string { return e.providerID }),
		number("id", func(e entry) int64 { return e.key.ID }).always(),
		number("nonce", func(e entry) int64 { return e.key.Nonce }),
	}}
	insert.write(tx.session, extra)
	tx.exec(`INSERT INTO sms_shelf (id, opened_ms, closed_ms) VALUES (?, ?, ?) `+replacing("closed_ms"), shelf, tx.Now, tx.Now)
}

// seek finds the entries for provider ids on a span of shelves.
func (tx *Tx) seek(ids []string, oldest, newest int64) []entry {
	if open := tx.openShelf(); newest < open && oldest >= open-recentShelves {
		return tx.store.writer.directory.seek(tx, ids, oldest, newest)
	}
	const sought = `SELECT e.provider_id, e.id, e.nonce FROM ` + onEachShelf
	const found = ` ON e.shelf = s.id AND e.provider_id = texts.value WHERE s.id BETWEEN ? AND ?`
	list := encode(ids)
	return collect(tx.rows(sought+`sms_log e FORCE INDEX (sms_log_provider_id)`+found+` UNION ALL `+sought+`sms_part e`+found,
		list, oldest, newest, list, oldest, newest), entryFields)
}

// texts makes a table of a JSON list of strings.
const texts = `JSON_TABLE(?, '$[*]' COLUMNS (value VARCHAR(128) CHARACTER SET utf8mb4 COLLATE utf8mb4_bin PATH '$')) texts`

// onEachShelf pairs texts with shelves, for one look-up each. With "IN", MySQL would read every shelf whole.
const onEachShelf = texts + ` STRAIGHT_JOIN sms_shelf s STRAIGHT_JOIN `
