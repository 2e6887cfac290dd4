package manifest

import (
	"reflect"
	"testing"
)

func TestPropertyRecordsRoundTrip(t *testing.T) {
	const roles = `{"List":[{"ID":10,"Name":"a\u003cb","Superuser":true,"Login":true,"CreateRole":false,"CreateDB":false,"Inherit":true,` +
		`"ConnectionLimit":-1,"Verifier":"","MemberOf":null}],"NextID":16384}`
	for _, record := range []objectRecord{
		{Name: "acl", Value: `{"Owner":10,"Grants":null}`},
		{Name: "acl", Schema: "s", Owner: 3, Value: `{"Owner":10,"Grants":{}}`},
		{Name: "acl", Schema: "public", Owner: 4, Value: `{"Owner":16384,"Grants":{"0":1,"10":2,"16384":3}}`},
		{Name: "roles", Value: roles},
		{Name: "comment", Schema: "public", Owner: 4, Column: "n", Value: `{"not JSON`},
		{Name: "sequence a b", Schema: "s", Owner: 3, Value: `{"start":1,"step":-2,"owner":10}`},
		{Name: "sequence q", Schema: "public", Value: `{"start":1,"step":1,"owner":10,"table":4,"column":"n"}`},
	} {
		record.Kind = "property"
		object, err := decodeObject(9, record)
		if err != nil {
			t.Fatal(err)
		}
		if got := encodeObject(object); !reflect.DeepEqual(got, record) {
			t.Errorf("got %+v, expected %+v", got, record)
		}
	}
}
