package rig

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

// People is how many different numbers Phone gives.
const People = 8_000_000

const textPrefix = "Your order has shipped and should arrive tomorrow. Order number "

// Phone is the number of person n. Numbers come in scattered order, as in a real list.
func Phone(n int) string {
	const stride = 2_654_437 // shares no factor with People
	return "+1202" + strconv.Itoa(2_000_000+n*stride%People)
}

// Text is the one-segment message for person n.
func Text(n int) string { return textPrefix + strconv.Itoa(n) }

// Person undoes Text.
func Person(text string) (n int, ok bool) {
	digits, found := strings.CutPrefix(text, textPrefix)
	n, err := strconv.Atoi(digits)
	return n, found && err == nil
}

// WriteList writes a CSV file of the messages for count people, from person first on.
func WriteList(path string, first, count int) error {
	file, err := os.Create(filepath.Clean(path))
	if err != nil {
		return err
	}
	out := bufio.NewWriter(file)
	fmt.Fprintln(out, "phone,content")
	for n := first; n < first+count; n++ {
		fmt.Fprintf(out, "%s,%s\n", Phone(n), Text(n))
	}
	return errors.Join(out.Flush(), file.Close())
}
