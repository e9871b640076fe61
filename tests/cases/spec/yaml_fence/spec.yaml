```yaml
capsmith: 1
```
