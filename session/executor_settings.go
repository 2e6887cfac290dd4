package session

import (
	"github.com/gsqld/gsqld/session/settings"
	"github.com/gsqld/gsqld/sql"
)

// resetSetting runs RESET. name may be "all".
func resetSetting(transactions *transactionManager, name string) error {
	if name != "all" {
		return transactions.setParameter(&sql.Set{Name: name, Default: true})
	}
	transactions.settings.ResetAll()
	transactions.updateTimer()
	return nil
}

// showSetting runs SHOW. name may be "all".
func showSetting(values *settings.Values, name string) (result, error) {
	if name != "all" {
		setting, err := values.Get(name)
		return newTextResult("SHOW", newTextFields(setting.Name), []string{setting.Value}), err
	}
	var names, texts, descriptions []string
	for _, setting := range values.List() {
		names, texts, descriptions = append(names, setting.Name), append(texts, setting.Value), append(descriptions, setting.Description)
	}
	return newTextResult("SHOW", newTextFields("name", "setting", "description"), names, texts, descriptions), nil
}
