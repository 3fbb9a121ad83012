package vonage

import "smsd/internal/provider/httpx"

// sendCodes are the values of status in the answer to a send.
var sendCodes = httpx.Codes{
	"2":  httpx.Permanent.Means("missing field"),
	"3":  httpx.Permanent.Means("invalid field"),
	"6":  httpx.Permanent.Means("invalid message"),
	"7":  httpx.Permanent.Means("number barred"),
	"12": httpx.Permanent.Means("text too long"),
	"22": httpx.Permanent.Means("invalid network"),
	"33": httpx.Permanent.Means("number deactivated"),

	"1":  httpx.Throttled.Means("throttled"),
	"10": httpx.Throttled.Means("too many connections"),

	"5": httpx.Transient.Means("internal error"),

	"4":  httpx.Account.Means("wrong credentials"),
	"8":  httpx.Account.Means("account suspended"),
	"9":  httpx.Account.Means("no credit"),
	"11": httpx.Account.Means("account not enabled for HTTP"),
	"14": httpx.Account.Means("invalid signature"),
	"23": httpx.Account.Means("callback URL refused"),
	"29": httpx.Account.Means("demo account, and the recipient is not a test number"),
	"32": httpx.Account.Means("signature and secret both given"),
	"15": httpx.BadSender.Means("invalid sender"),
}

// receiptCodes are the values of err-code, which are numbered differently.
var receiptCodes = httpx.Codes{
	"1":  httpx.Permanent.Means("unknown error"),
	"2":  httpx.Transient.Means("subscriber absent for now"),
	"3":  httpx.Permanent.Means("number no longer active"),
	"4":  httpx.Permanent.Means("barred by the user"),
	"5":  httpx.Permanent.Means("portability error"),
	"6":  httpx.Permanent.Means("filtered as spam"),
	"7":  httpx.Transient.Means("handset busy"),
	"8":  httpx.Transient.Means("network error"),
	"9":  httpx.OptedOut.Means("recipient opted out"),
	"10": httpx.Permanent.Means("illegal message"),
	"11": httpx.Permanent.Means("no route"),
	"12": httpx.Permanent.Means("unreachable"),
	"13": httpx.Permanent.Means("age restriction"),
	"14": httpx.Permanent.Means("blocked by the carrier"),
	"15": httpx.Transient.Means("recipient has no prepaid credit"),
	"50": httpx.BadSender.Means("entity not registered"),
	"51": httpx.BadSender.Means("header not registered"),
	"52": httpx.BadSender.Means("content not registered"),
	"53": httpx.Permanent.Means("no consent"),
	"99": httpx.Permanent.Means("general error"),
}
