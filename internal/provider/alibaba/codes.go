package alibaba

import (
	"time"

	"smsd/internal/provider/httpx"
)

// codes covers answers and receipts.
var codes = httpx.Codes{
	"isv.MOBILE_NUMBER_ILLEGAL":         httpx.Permanent,
	"isv.MOBILE_COUNT_OVER_LIMIT":       httpx.Permanent,
	"isv.INVALID_PARAMETERS":            httpx.Permanent,
	"isv.INVALID_JSON_PARAM":            httpx.Permanent,
	"isv.TEMPLATE_MISSING_PARAMETERS":   httpx.Permanent,
	"isv.TEMPLATE_PARAMS_ILLEGAL":       httpx.Permanent,
	"isv.PARAM_LENGTH_LIMIT":            httpx.Permanent,
	"isv.PARAM_NOT_SUPPORT_URL":         httpx.Permanent,
	"isv.SMS_CONTENT_ILLEGAL":           httpx.Permanent,
	"isv.UNSUPPORTED_CONTENT":           httpx.Permanent,
	"isv.DOMESTIC_NUMBER_NOT_SUPPORTED": httpx.Permanent,

	"isv.CUSTOMER_REFUSED":        httpx.OptedOut,
	"isv.BLACK_KEY_CONTROL_LIMIT": httpx.OptedOut,
	"USER_REJECT":                 httpx.OptedOut,
	"MOBILE_IN_BLACK":             httpx.OptedOut,

	"Throttling*":             httpx.Throttled,
	"isv.DAY_LIMIT_CONTROL":   httpx.QuotaSpent,
	"isv.MONTH_LIMIT_CONTROL": httpx.QuotaSpent,
	// One code covers the caps by the minute, the hour and the day.
	"isv.BUSINESS_LIMIT_CONTROL": httpx.RecipientLimit.Waiting(2 * time.Minute),

	"isp.SYSTEM_ERROR":   httpx.Transient,
	"isp.GATEWAY_ERROR":  httpx.Transient,
	"ServiceUnavailable": httpx.Transient,
	"InternalError":      httpx.Transient,
	// Something on the way repeated the request, and the first copy may have been sent.
	"SignatureNonceUsed": httpx.InDoubt,

	"isv.AMOUNT_NOT_ENOUGH":       httpx.Account,
	"isv.OUT_OF_SERVICE":          httpx.Account,
	"isv.ACCOUNT_NOT_EXISTS":      httpx.Account,
	"isv.ACCOUNT_ABNORMAL":        httpx.Account,
	"isv.SECURITY_FROZEN_ACCOUNT": httpx.Account,
	"isv.PRODUCT_UN_SUBSCRIPT":    httpx.Account,
	"isv.PRODUCT_UNSUBSCRIBE":     httpx.Account,
	"isv.DENY_IP_RANGE":           httpx.Account,
	"isp.RAM_PERMISSION_DENY":     httpx.Account,
	"InvalidAccessKeyId*":         httpx.Account,
	"InvalidSecurityToken*":       httpx.Account,
	"SignatureDoesNotMatch":       httpx.Account,
	"InvalidTimeStamp*":           httpx.Account.Means("(check this machine's clock)"),

	"isv.SMS_SIGNATURE_ILLEGAL":       httpx.BadSender,
	"isv.SMS_SIGN_ILLEGAL":            httpx.BadSender,
	"isv.SMS_SIGNATURE_SCENE_ILLEGAL": httpx.BadSender,
	"isv.SMS_TEST_NUMBER_LIMIT":       httpx.BadSender,
	"isv.EXTEND_CODE_ERROR":           httpx.BadSender,
	"PORT_NOT_REGISTERED":             httpx.BadSender,
	"isv.SMS_TEMPLATE_ILLEGAL":        httpx.BadTemplate,
}
