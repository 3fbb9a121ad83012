package twilio

import "smsd/internal/provider/httpx"

// codes covers answers and receipts. The 3xxxx codes normally arrive in receipts.
var codes = httpx.Codes{
	"21211": httpx.Permanent.Means("invalid number"),
	"21266": httpx.Permanent.Means("recipient is the sender"),
	"21268": httpx.Permanent.Means("premium number"),
	"21408": httpx.Permanent.Means("country not enabled at Twilio"),
	"21602": httpx.Permanent.Means("no text"),
	"21604": httpx.Permanent.Means("no recipient"),
	"21612": httpx.Permanent.Means("no route"),
	"21614": httpx.Permanent.Means("not a mobile number"),
	"21617": httpx.Permanent.Means("text too long"),
	"30003": httpx.Permanent.Means("unreachable"),
	"30004": httpx.Permanent.Means("blocked"),
	"30005": httpx.Permanent.Means("unknown number"),
	"30006": httpx.Permanent.Means("landline"),
	"30007": httpx.Permanent.Means("filtered"),
	"30008": httpx.Permanent.Means("unknown error"),
	"30036": httpx.Permanent.Means("expired"),

	"21610": httpx.OptedOut.Means("recipient opted out"),

	"20429": httpx.Throttled.Means("too many requests"),
	"21611": httpx.Throttled.Means("sender's queue is full"),
	"30001": httpx.Throttled.Means("sender's queue is full"),
	"30022": httpx.Throttled.Means("rate exceeded"),
	"30023": httpx.QuotaSpent.Means("daily cap reached"),
	"63038": httpx.QuotaSpent.Means("daily cap reached"),
	"14107": httpx.RecipientLimit.Means("too many messages to this number"),

	"20500": httpx.Transient.Means("internal error"),
	"20503": httpx.Transient.Means("service unavailable"),
	"30017": httpx.Transient.Means("carrier congestion"),

	"20003": httpx.Account.Means("wrong credentials"),
	"20005": httpx.Account.Means("account not active"),
	"20008": httpx.Account.Means("test credentials"),
	"20404": httpx.Account.Means("wrong account SID or URL"),
	"21608": httpx.Account.Means("trial account, and the recipient is not verified"),
	"21609": httpx.Account.Means("callback URL refused"),
	"30002": httpx.Account.Means("account suspended"),

	"21212": httpx.BadSender.Means("invalid sender"),
	"21603": httpx.BadSender.Means("no sender"),
	"21606": httpx.BadSender.Means("sender cannot send SMS"),
	"21659": httpx.BadSender.Means("sender is not a Twilio number"),
	"21660": httpx.BadSender.Means("sender belongs to another account"),
	"21701": httpx.BadSender.Means("no such messaging service"),
	"21703": httpx.BadSender.Means("messaging service has no suitable number"),
	"21704": httpx.BadSender.Means("messaging service has no numbers"),
	"30032": httpx.BadSender.Means("toll-free number not verified"),
	"30034": httpx.BadSender.Means("number not registered for 10DLC"),
}
