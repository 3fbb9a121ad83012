package app

import (
	"cmp"
	"context"
	"errors"
	"io"

	"smsd/internal/loader"
	"smsd/internal/provider"
	"smsd/internal/sms"
)

// Receive stores a provider's receipts and replies. STOP and START take effect in the same commit.
func (a *App) Receive(ctx context.Context, providerName string, inbound provider.Inbound) error {
	return a.Store.Receive(ctx, providerName, inbound.Receipts, inbound.Replies, a.Config.Messages.Keywords)
}

func (a *App) phones(typed []string) ([]sms.Phone, error) {
	phones := make([]sms.Phone, len(typed))
	for i := range typed {
		var err error
		if phones[i], err = a.Phone(typed[i]); err != nil {
			return nil, err
		}
	}
	return phones, nil
}

// AddOptOuts lists numbers, and returns how many are new.
func (a *App) AddOptOuts(ctx context.Context, typed []string) (int, error) {
	phones, err := a.phones(typed)
	if err != nil {
		return 0, err
	}
	return a.Store.AddOptOuts(ctx, phones)
}

// RemoveOptOuts takes numbers off the list, and returns how many were on it.
func (a *App) RemoveOptOuts(ctx context.Context, typed []string) (int, error) {
	phones, err := a.phones(typed)
	if err != nil {
		return 0, err
	}
	return a.Store.RemoveOptOuts(ctx, phones)
}

// OptOutImport is the result of ImportOptOuts.
type OptOutImport struct {
	Rows   int `json:"rows"`
	Added  int `json:"added"`
	Hidden int `json:"hidden"` // rows of a workbook, left out
	Rejects
}

// ImportOptOuts lists every number in a file. A row that is not a number is reported, and the rest are added.
func (a *App) ImportOptOuts(ctx context.Context, r io.Reader, options loader.Options, region sms.Region) (result OptOutImport, err error) {
	options.PhonesOnly = true
	file, err := loader.Open(r, options)
	if err != nil {
		return result, invalid("%v", err)
	}
	defer file.Close()
	var phones []sms.Phone
	for {
		row, err := file.Next()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return result, invalid("%v", err)
		}
		result.Rows++
		phone, err := lookupPhone(row.Draft.Phone, cmp.Or(region, a.Config.Messages.Region))
		if err = cmp.Or(row.Err, err); err != nil {
			result.reject(row.Line, err)
		} else {
			phones = append(phones, phone)
		}
	}
	result.Hidden = file.Hidden()
	result.Added, err = a.Store.AddOptOuts(ctx, phones)
	return result, err
}
