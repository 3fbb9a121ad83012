package tencent

import (
	"time"

	"smsd/internal/provider/httpx"
	"smsd/internal/sms"
)

var codes = httpx.Codes{
	"InvalidParameterValue.IncorrectPhoneNumber":                httpx.Permanent,
	"InvalidParameterValue.ContentLengthLimit":                  httpx.Permanent,
	"InvalidParameterValue.TemplateParameterFormatError":        httpx.Permanent,
	"InvalidParameterValue.TemplateParameterLengthLimit":        httpx.Permanent,
	"InvalidParameterValue.ProhibitedUseUrlInTemplateParameter": httpx.Permanent,
	"FailedOperation.ContainSensitiveWord":                      httpx.Permanent,
	"FailedOperation.TemplateParamSetNotMatchApprovedTemplate":  httpx.Permanent,
	"FailedOperation.JsonParseFail":                             httpx.Permanent,
	"FailedOperation.FailResolvePacket":                         httpx.Permanent,
	"LimitExceeded.PhoneNumberCountLimit":                       httpx.Permanent,
	"LimitExceeded.AppCountryOrRegionInBlacklist":               httpx.Permanent,
	"UnsupportedOperation*":                                     httpx.Permanent,
	"MissingParameter*":                                         httpx.Permanent,

	"FailedOperation.PhoneNumberInBlacklist": httpx.OptedOut,

	"RequestLimitExceeded*":                       httpx.Throttled,
	"LimitExceeded.GlobalSmsSendingRateLimit":     httpx.Throttled,
	"LimitExceeded.DailyLimit":                    httpx.QuotaSpent,
	"LimitExceeded.AppDailyLimit":                 httpx.QuotaSpent,
	"LimitExceeded.AppGlobalDailyLimit":           httpx.QuotaSpent.For(sms.ScopeCountry),
	"LimitExceeded.AppMainlandChinaDailyLimit":    httpx.QuotaSpent.For(sms.ScopeCountry),
	"LimitExceeded.AppCountryOrRegionDailyLimit":  httpx.QuotaSpent.For(sms.ScopeCountry),
	"FailedOperation.MarketingSendTimeConstraint": httpx.QuotaSpent.For(sms.ScopeTemplate),

	"LimitExceeded.PhoneNumberThirtySecondLimit":     httpx.RecipientLimit.Waiting(30 * time.Second),
	"LimitExceeded.PhoneNumberOneHourLimit":          httpx.RecipientLimit.Waiting(15 * time.Minute),
	"LimitExceeded.PhoneNumberDailyLimit":            httpx.RecipientLimit.Waiting(time.Hour),
	"LimitExceeded.PhoneNumberSameContentDailyLimit": httpx.RecipientLimit.Waiting(time.Hour),
	"LimitExceeded.DeliveryFrequencyLimit":           httpx.RecipientLimit,

	"InternalError.OtherError":      httpx.Transient,
	"InternalError.UnknownError":    httpx.Transient,
	"InternalError.Timeout":         httpx.InDoubt,
	"InternalError.SendAndRecvFail": httpx.InDoubt,

	"AuthFailure*":           httpx.Account,
	"UnauthorizedOperation*": httpx.Account,
	"FailedOperation.InsufficientBalanceInSmsPackage": httpx.Account,
	"InvalidParameterValue.SdkAppIdNotExist":          httpx.Account,
	"InternalError.RequestTimeException":              httpx.Account.Means("(check this machine's clock)"),
	"InternalError.SigVerificationFail":               httpx.Account,
	"InternalError.SigFieldMissing":                   httpx.Account,

	"FailedOperation.SignatureIncorrectOrUnapproved": httpx.BadSender,
	"FailedOperation.TemplateIncorrectOrUnapproved":  httpx.BadTemplate,
	"FailedOperation.TemplateUnapprovedOrNotExist":   httpx.BadTemplate,
}
