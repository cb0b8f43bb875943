// Checks Turnledger's keys, checkpoints and proofs with Go's transparency-log packages.
// It reads a JSON list of cases from standard input and prints one verdict a line.
package main

import (
	"encoding/json"
	"fmt"
	"log"
	"os"

	"golang.org/x/mod/sumdb/note"
	"golang.org/x/mod/sumdb/tlog"
)

type testCase struct {
	Signing, Verifying, Note string
	Records                  [][32]byte
	Proofs                   []struct {
		Seq, Size int64
		Path      tlog.RecordProof
	}
}

// store holds every hash of a tree, in tlog's order.
type store []tlog.Hash

func (s store) ReadHashes(indexes []int64) ([]tlog.Hash, error) {
	hashes := make([]tlog.Hash, len(indexes))
	for position, index := range indexes {
		hashes[position] = s[index]
	}
	return hashes, nil
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func root(records [][32]byte) tlog.Hash {
	var hashes store
	for index, record := range records {
		hashes = append(hashes, must(tlog.StoredHashes(int64(index), record[:], hashes))...)
	}
	return must(tlog.TreeHash(int64(len(records)), hashes))
}

func verdict(c testCase) string {
	opened, err := note.Open([]byte(c.Note), note.VerifierList(must(note.NewVerifier(c.Verifying))))
	if err != nil {
		return "bad signature"
	}
	// Ed25519 is deterministic, so the same key must give the same note, byte for byte.
	if string(must(note.Sign(&note.Note{Text: opened.Text}, must(note.NewSigner(c.Signing))))) != c.Note {
		return "bad signing key"
	}
	treeRoot := root(c.Records)
	if opened.Text != fmt.Sprintf("turnledger/5f0c\n%d\n%s\n", len(c.Records), treeRoot) {
		return "bad root"
	}
	for _, proof := range c.Proofs {
		leaf := tlog.RecordHash(c.Records[proof.Seq-1][:])
		if tlog.CheckRecord(proof.Path, proof.Size, treeRoot, proof.Seq-1, leaf) != nil {
			return "bad proof"
		}
	}
	return "ok"
}

func main() {
	var cases []testCase
	if err := json.NewDecoder(os.Stdin).Decode(&cases); err != nil {
		log.Fatal(err)
	}
	for _, c := range cases {
		fmt.Println(verdict(c))
	}
}
