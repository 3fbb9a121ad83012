package aws

import (
	"cmp"
	"strings"

	"smsd/internal/provider/httpx"
	"smsd/internal/sms"
)

// codes are an exception's name, then a colon and its Reason if it has one.
var codes = httpx.Codes{
	"ValidationException":                                             httpx.Permanent,
	"ValidationException:INVALID_PARAMETER":                           httpx.Permanent,
	"ValidationException:FIELD_VALIDATION_FAILED":                     httpx.Permanent,
	"ValidationException:MAXIMUM_SIZE_EXCEEDED":                       httpx.Permanent,
	"ValidationException:PRICE_OVER_THRESHOLD":                        httpx.Permanent,
	"ValidationException:DESTINATION_COUNTRY_BLOCKED":                 httpx.Permanent,
	"ValidationException:INVALID_IDENTITY_FOR_DESTINATION_COUNTRY":    httpx.Permanent,
	"ConflictException:DESTINATION_COUNTRY_BLOCKED_BY_PROTECT_*":      httpx.Permanent,
	"ConflictException:DESTINATION_PHONE_NUMBER_BLOCKED_BY_PROTECT_*": httpx.Permanent,

	"ConflictException:DESTINATION_PHONE_NUMBER_OPTED_OUT": httpx.OptedOut,

	"ThrottlingException*":     httpx.Throttled,
	"InternalServerException*": httpx.Transient,

	"AccessDeniedException*":         httpx.Account,
	"ResourceNotFoundException*":     httpx.Account,
	"ServiceQuotaExceededException*": httpx.Account,
	"ExpiredToken*":                  httpx.Account,
	"IncompleteSignature*":           httpx.Account,
	"InvalidClientTokenId*":          httpx.Account,
	"InvalidSignature*":              httpx.Account,
	"MissingAuthenticationToken*":    httpx.Account,
	"RequestExpired*":                httpx.Account,
	"UnrecognizedClient*":            httpx.Account,

	"ConflictException:DESTINATION_PHONE_NUMBER_NOT_VERIFIED": httpx.Account,
	"ConflictException:NO_ORIGINATION_IDENTITIES_FOUND":       httpx.BadSender,
	"ConflictException:RESOURCE_NOT_ACTIVE":                   httpx.BadSender,
	"ConflictException:MESSAGE_TYPE_MISMATCH":                 httpx.BadSender,
	"ValidationException:SENDER_ID_*":                         httpx.BadSender,
}

// culprits are the fields and resources, in lower case, that come from the
// settings. An error that names one is no fault of the message.
var culprits = map[string]httpx.Verdict{
	"originationidentity":  httpx.BadSender,
	"phone-number":         httpx.BadSender,
	"sender-id":            httpx.BadSender,
	"pool":                 httpx.BadSender,
	"configurationsetname": httpx.Account,
	"messagetype":          httpx.Account,
}

func refusal(reply httpx.Reply) sms.Outcome {
	answer := reply.JSON()
	name := exception(reply)
	code := name
	if reason := answer.Get("Reason").String(); name != "" && reason != "" {
		code += ":" + reason
	}
	outcome := codes.Refusal(reply, code, cmp.Or(answer.Get("Message").String(), answer.Get("message").String()))

	var culprit string
	switch name {
	case "ValidationException":
		culprit = answer.Get("Fields.0.Name").String()
	case "ResourceNotFoundException":
		culprit = answer.Get("ResourceType").String()
	}
	if verdict, ok := culprits[strings.ToLower(culprit)]; ok && outcome.Class != sms.InDoubt {
		return verdict.Means(culprit).Outcome(httpx.Label(code), outcome.Detail)
	}
	return outcome
}

// exception returns an error's name, without the namespace before it or the URL after.
func exception(reply httpx.Reply) string {
	name, _, _ := strings.Cut(cmp.Or(reply.Header("X-Amzn-ErrorType"), reply.JSON().Get("__type").String()), ":")
	return name[strings.LastIndexByte(name, '#')+1:]
}
